package source

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/clc"
)

type files map[string]string

func (f files) newFS() fs.FS {
	fsys := fstest.MapFS{}
	for name, text := range f {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return fsys
}

func resolveUnit(t *testing.T, u *Unit, rawOptions ...string) (*Unit, string) {
	t.Helper()
	options, err := ParseOptions(rawOptions)
	require.NoError(t, err)
	u, driverOptions, err := u.Resolve(options, []clc.Macros{nil})
	require.NoError(t, err)
	return u, driverOptions
}

func readMain(t *testing.T, f files) *Unit {
	t.Helper()
	u, err := FromFS(f.newFS(), []string{"./m"})
	require.NoError(t, err)
	return u
}

var marker = regexp.MustCompile(`@\w+|#error \S+ \w+|^#include.*`)

// listMarkers lists each @word, #error and remaining #include of a unit, at the
// position that a translated log would give. A stub is `#error "name" was`.
func listMarkers(u *Unit) string {
	var found []string
	for i, text := range strings.Split(u.Text, "\n") {
		if m := marker.FindString(text); m != "" {
			found = append(found, u.TranslateLog(fmt.Sprintf("<kernel>:%d %s", i+1, m)))
		}
	}
	return strings.Join(found, ", ")
}

func addGuard(macro, body string) string {
	return "#ifndef " + macro + "\n#define " + macro + "\n" + body + "\n#endif // " + macro + "\n"
}

func TestExecutedIncludesAreInlined(t *testing.T) {
	const h, g = "#include \"h\"\n", "#include \"g\"\n"
	for name, c := range map[string]struct {
		files             files
		options, expected string
	}{
		"plain":                {files{"m": "@a\n" + h + "@b", "h": "\n@h"}, "", "m:1 @a, h:2 @h, m:3 @b"},
		"unguarded twice":      {files{"m": h + h, "h": "@h"}, "", "h:1 @h, h:1 @h"},
		"guarded twice":        {files{"m": h + h + "@m", "h": addGuard("H", "@h")}, "", `h:3 @h, m:2 #error "h" was, m:3 @m`},
		"once twice":           {files{"m": h + h, "h": "#pragma once\n@h"}, "", `h:2 @h, m:2 #error "h" was`},
		"guard undefined":      {files{"m": h + "#undef H\n" + h, "h": addGuard("H", "@h")}, "", "h:3 @h, h:3 @h"},
		"guard with else":      {files{"m": h + h, "h": addGuard("H", "#else\n@h")}, "", "h:4 @h, h:4 @h"},
		"code after guard":     {files{"m": h + h, "h": addGuard("H", "") + "@h"}, "", "h:5 @h, h:5 @h"},
		"guard set by option":  {files{"m": g + h, "g": addGuard("G", h), "h": addGuard("H", "@h")}, "-DG", `g:3 #error "h" was, h:3 @h`},
		"second branch":        {files{"m": "#if X\n" + g + "#else\n" + h + "#endif\n@m", "g": "@g", "h": "@h"}, "", `m:2 #error "g" was, h:1 @h, m:6 @m`},
		"missing":              {files{"m": "\n" + h}, "", `m:2 #error "h" file`},
		"driver header":        {files{"m": h + "#include <stdint.h>"}, "-I /absent", `m:1 #include "h", m:2 #include <stdint.h>`},
		"outside the root":     {files{"m": `#include "../h"`, "h": "@h"}, "", `m:1 #error "../h" file`},
		"in comments":          {files{"m": "// " + h + "/*\n " + h + "*/ // \\\n " + h + "@m", "h": "@h"}, "", "m:6 @m"},
		"after a literal":      {files{"m": `"\"/*" '"' "\\"` + "\n" + h, "h": "@h"}, "", "h:1 @h"},
		"split directive":      {files{"m": "/**/ # /*\n*/ inc\\\nlude\"h\" // x\n@m", "h": "@h"}, "", "h:1 @h, m:4 @m"},
		"unterminated comment": {files{"m": h + "@m", "h": "\n/*\n"}, "", "m:1 #error h: unterminated, m:2 @m"},
		"unterminated #if":     {files{"m": h + "#endif", "h": "\n#if 1"}, "", "m:1 #error h:2: unterminated"},
		"own #line":            {files{"m": "#line 40 \"a/gen\"\n" + h + "@m", "h": "@h", "a/h": "@wrong"}, "", "h:1 @h, a/gen:41 @m"},
		"computed":             {files{"m": "#define Q(x) #x\n#define N(x) Q(a/x.h)\n#include N(X)\n#include A", "a/b.h": "@b", "h": "@h"}, "-DX=b -DA=<h>", "a/b.h:1 @b, h:1 @h"},
		"__has_include macro":  {files{"m": "#define HAS(x) __has_include(x)\n#if HAS(<h>) && !HAS(\"g\")\n" + h + "#endif", "h": "@h"}, "", "h:1 @h"},
		"relative": {
			files{"m": `#include "a b\c/x"`, "a b/c/x": "#include \"../h\"\n" + g, "a b/h": "@h", "h": "@wrong", "g": "@g"},
			"", "a b/h:1 @h, g:1 @g",
		},
		"directories in order": {files{"m": "#include <h>", "a/h": "@a", "b c/h": "@b"}, `-I "b c" -Ia`, "b c/h:1 @b"},
		"BOM, CRLF and UTF-16": {files{"m": "\uFEFF#include \"h\"\r\n// \xe9\r\n@m", "h": "\xff\xfe\r\x00\n\x00@\x00h\x00"}, "", "h:2 @h, m:3 @m"},
		"final backslash":      {files{"m": h + h, "h": "@h // \\"}, "", "h:1 @h, h:1 @h"},
	} {
		t.Run(name, func(t *testing.T) {
			u, _ := resolveUnit(t, readMain(t, c.files), c.options)
			assert.Equal(t, c.expected, listMarkers(u))
		})
	}
}

func TestDriverMacrosAreQueriedOnlyForDependentIncludes(t *testing.T) {
	const h = "#include \"h\"\n"
	for text, expected := range map[string][]string{
		"#ifdef cl_khr_fp64\n#endif\n" + h + h:                   nil,
		"#ifdef USE_H\n" + h + "#endif":                          nil,
		"#ifdef cl_khr_fp64\n" + h + "#endif":                    {"cl_khr_fp64"},
		"#ifndef A\n#define N \"h\"\n#endif\n#include N":         {"A", "_H"},
		"#ifdef A\n#if __has_include(<h>)\n#endif\n#endif":       {"A"},
		"#ifndef __OPENCL_VERSION__\n#include <stdio.h>\n#endif": nil,
	} {
		assert.Equal(t, expected, readMain(t, files{"m": text, "h": addGuard("_H", "")}).Queries(), text)
	}
}

func TestIncludesOfAllDevicesAreInlined(t *testing.T) {
	devices := []clc.Macros{{"A": {Defined: true}}, {"A": {}}}
	f := files{"m": "#ifdef A\n#include \"a\"\n#else\n#include \"b\"\n#endif", "a": "@a", "b": "@b"}
	u, _, err := readMain(t, f).Resolve(nil, devices)
	require.NoError(t, err)
	assert.Equal(t, "a:1 @a, b:1 @b", listMarkers(u))

	f["m"] = "#ifdef A\n#define N <a>\n#else\n#define N <b>\n#endif\n#include N"
	_, _, err = readMain(t, f).Resolve(nil, devices)
	assert.ErrorContains(t, err, "m:6: #include selects different files on the devices")
}

func TestHeadersThatIncludeEachOtherAreInlinedOnce(t *testing.T) {
	const headerCount = 40
	var includes string
	for i := range headerCount {
		includes += fmt.Sprintf("#ifndef H%d\n#include \"%[1]d\"\n#endif\n#include \"%[1]d\"\n", i)
	}
	for _, formatHeader := range []func(guard string) string{
		func(guard string) string { return addGuard(guard, includes+"@h") },
		func(string) string { return "#ifndef X\n#pragma once\n#endif\n" + includes + "@h" },
	} {
		f := files{"m": includes}
		for i := range headerCount {
			f[fmt.Sprint(i)] = formatHeader(fmt.Sprint("H", i))
		}
		assert.Equal(t, headerCount, strings.Count(readMain(t, f).Text, "@h"))
	}
}

func TestIncludesBeyondTheLimitsAreRejected(t *testing.T) {
	exponential := files{"m": `#include "0"`, "30": "/*" + strings.Repeat(" ", 1<<16) + "*/"}
	for i := range 30 {
		exponential[fmt.Sprint(i)] = strings.Repeat(fmt.Sprintf("#include \"%d\"\n", i+1), 2)
	}
	for expected, f := range map[string]files{
		"m:1: #include is nested more than 200 deep":            {"m": "#include \"m\"\n#include \"m\""},
		"source size with includes exceeds the limit of 64 MiB": exponential,
	} {
		_, _, err := readMain(t, f).Resolve(nil, []clc.Macros{nil})
		assert.ErrorContains(t, err, expected)
	}
}

func TestPathsOnDiskFollowSymbolicLinks(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.CopyFS(".", files{
		"app/m": "#include \"once\"\n#include <once>\n#include \"link/h\"", "app/once": "#pragma once\n@once",
		"lib/cl/h": `#include "../config"`, "lib/config": "@right", "app/config": "@wrong",
	}.newFS()))
	require.NoError(t, os.Symlink("../lib/cl", "app/link"))
	absolute, err := filepath.Abs("app")
	require.NoError(t, err)
	u, err := FromPaths([]string{"app/m"})
	require.NoError(t, err)
	u, _ = resolveUnit(t, u, "-I", absolute)
	assert.Equal(t, `app/once:2 @once, app/m:2 #error "app/once" was, lib/config:1 @right`, listMarkers(u))
}

func TestStringsIncludeFromDiskInTheDriversOrder(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.CopyFS(".", files{"both": "@here", "inc/both": "@inc", "inc/one": "@one"}.newFS()))
	u, err := FromStrings([]string{"#include \"both\"\n#include <both>\n#include <one>\n#include \"absent\""})
	require.NoError(t, err)
	u, _ = resolveUnit(t, u, "-Iinc")
	assert.Equal(t, `both:1 @here, <source>:2 #include <both>, inc/one:1 @one, <source>:4 #include "absent"`, listMarkers(u))
}

func TestOptionsThatADriverWouldSplitAreAppliedToTheSource(t *testing.T) {
	for _, c := range []struct {
		rawOptions                 []string
		driverOptions, definitions string
	}{
		{[]string{"-DX=1 -D Y", "-I", "my -inc", "-I/opt", "", "-w"}, "-DX=1 -DY -I/opt -w", ""},
		{[]string{"-I/a b -I \"/c d\" -Imy -w"}, "-w", ""},
		{[]string{"-D", "T=unsigned  short"}, "", "T unsigned  short"},
		{[]string{"-DT=a - b -DF(x, y)=(x -y) -cl-mad-enable"}, "-cl-mad-enable", "T a - b,F(x, y) (x -y)"},
		{[]string{"-D", "A=1 -DB"}, "-DA=1 -DB", ""},
		{[]string{"-DT=long long", "-DT=int"}, "-DT=int", ""},
		{[]string{`-DT="a b" -D "U=c d"`}, `-DT="a b" -D"U=c d"`, ""},
	} {
		u, driverOptions := resolveUnit(t, readMain(t, files{"m": "", "my/h": "", "my -inc/h": ""}), c.rawOptions...)
		assert.Equal(t, c.driverOptions, driverOptions, c.rawOptions)
		var definitions []string
		for _, m := range regexp.MustCompile(`#define (.*)`).FindAllStringSubmatch(u.Text, -1) {
			definitions = append(definitions, m[1])
		}
		assert.Equal(t, c.definitions, strings.Join(definitions, ","), c.rawOptions)
	}
	for expected, rawOptions := range map[string][]string{
		"option -D requires an operand": {"-w", "-D"}, "NUL byte": {"-DA\x00"}, `"A B" is not of the form`: {"-DA B"}, "on one line": {"-D", "A=1\n2"},
	} {
		_, err := ParseOptions(rawOptions)
		assert.ErrorIs(t, err, clerr.ErrArgument)
		assert.ErrorContains(t, err, expected)
	}
}

func TestNamesMayBePatterns(t *testing.T) {
	u, err := FromFS(files{"b.cl": "@b", "a.cl": "@a", "c.h": "@c"}.newFS(), []string{"*.cl"})
	require.NoError(t, err)
	assert.Equal(t, "a.cl:1 @a, b.cl:1 @b", listMarkers(u))
}

func TestStringsAreNumbered(t *testing.T) {
	u, err := FromStrings([]string{"@a // no newline", "\n@b\x00"})
	require.NoError(t, err)
	assert.Equal(t, "<source 1>:1 @a, <source 2>:2 @b", listMarkers(u))
	assert.Equal(t, listMarkers(u), listMarkers(u.Wrap("\n\n", "\n")))
}

func TestLogsHaveOneFormat(t *testing.T) {
	u, err := FromStrings([]string{"a\nb"})
	require.NoError(t, err)
	for log, expected := range map[string]string{
		"<kernel>:3:1: error: x\n":                   "<source>:2:1: error: x\n",
		"input.cl:2:7: note: y":                      "<source>:1:7: note: y",
		"warning: a b:8:2: w\nwarning: a b:8:2: w\n": "a b:8:2: warning: w\n",
		"error: m:9:1 <Spelling=h:3:6>: x: y":        "m:9:1: error: x: y",
		"error: unknown argument":                    "error: unknown argument",
	} {
		assert.Equal(t, expected, u.TranslateLog(log))
	}
}

func TestUnreadableFilesAreNamed(t *testing.T) {
	fsys := files{"m": "\n\x00x", "big": strings.Repeat(" ", clc.MaxTextBytes+1)}.newFS()
	for name, expected := range map[string]string{
		"m": "m:2: a NUL byte", "x.cl": "x.cl", "*.h": "*.h", "/m": `name "/m" must be relative to the root of fsys`, "big": "big: source size exceeds the limit of 64 MiB",
	} {
		_, err := FromFS(fsys, []string{name})
		assert.ErrorContains(t, err, expected)
	}
}

func TestNoBreakSpacesAreSpacesOutsideLiterals(t *testing.T) {
	u, err := FromStrings([]string{"\u00a0/* it's */ printf(\u00a0\"1\u00a0km\");"})
	require.NoError(t, err)
	assert.Contains(t, u.Text, " /* it's */ printf( \"1\u00a0km\");")
}

// FuzzIncludes checks that nothing in a header hides or moves the line that follows its #include.
func FuzzIncludes(f *testing.F) {
	f.Add(addGuard("H", `#include "g"`), "#pragma once\n#include \"h\"")
	f.Add("/* \\\r", "#if\n#endif\n#endif\n'")
	f.Add("#define N <g>\n#if __has_include(N)\n#include N\n#endif", "#line 7 \"x\"\n")
	f.Fuzz(func(t *testing.T, h, g string) {
		u, _, err := readMain(t, files{"m": "#include \"h\"\nlast", "h": h, "g": g}).Resolve(nil, []clc.Macros{nil})
		if err != nil {
			require.Regexp(t, "nested more than|exceeds", err)
			return
		}
		require.Equal(t, "m:2", u.TranslateLog(fmt.Sprint("<kernel>:", strings.Count(u.Text, "\n"))))
	})
}
