package main

import (
	"go/ast"
	"go/constant"
	"go/format"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const fillKernel = "kernel void fill(global int* x) { *x = 1; }\n"

var genDirective = regexp.MustCompile(`(?m)^//go:generate go tool ccl (gen .*)$`)

// CI runs this on every driver, which also shows that the output does not depend on the driver.
func TestGeneratedFilesOfThisRepositoryAreCurrent(t *testing.T) {
	directiveCount := 0
	require.NoError(t, filepath.WalkDir("../..", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") || strings.Contains(path, "testdata") {
			return err
		}
		text, err := os.ReadFile(path)
		for _, match := range genDirective.FindAllStringSubmatch(string(text), -1) {
			directiveCount++
			file, err := parser.ParseFile(token.NewFileSet(), path, text, parser.PackageClauseOnly)
			require.NoError(t, err)
			t.Run(path, func(t *testing.T) {
				runner := newCommandRunner(t)
				runner.dir, runner.env = filepath.Dir(path), []string{"GOPACKAGE=" + file.Name.Name}
				runner.requireSuccess(append(strings.Fields(match[1]), "--check")...)
			})
		}
		return err
	}))
	assert.NotZero(t, directiveCount)
}

func TestCheckFailsOnStaleOutputAndWritesNothing(t *testing.T) {
	runner := newCommandRunner(t)
	runner.env = []string{"GOPACKAGE=app"}
	runner.writeFile("a.cl", "#include \"a.h\"\n"+fillKernel)
	runner.writeFile("a.h", "// first\n")
	assert.Contains(t, runner.requireFailure(exitFailure, "gen", "a.cl", "--check"), "kernels_gen.go is missing")
	assert.Empty(t, runner.requireSuccess("gen", "a.cl"))
	generated := strings.ReplaceAll(runner.readFile("kernels_gen.go"), "\n", "\r\n")
	runner.writeFile("kernels_gen.go", generated)
	runner.requireSuccess("gen", "a.cl", "--check")

	runner.writeFile("a.h", "// second\n")
	assert.Contains(t, runner.requireFailure(exitFailure, "gen", "a.cl", "--check"), "kernels_gen.go is stale")
	runner.writeFile("a.h", "\nint broken = ;\n")
	assert.Contains(t, runner.requireFailure(exitFailure, "gen", "a.cl"), "a.h:2:")
	assert.Equal(t, generated, runner.readFile("kernels_gen.go"))
}

// parseEmbeddedFiles returns the value of each entry of the generated Spec.Files.
func parseEmbeddedFiles(t *testing.T, generated string) map[string]string {
	t.Helper()
	fset, files := token.NewFileSet(), map[string]string{}
	file, err := parser.ParseFile(fset, "", generated, 0)
	require.NoError(t, err)
	for node := range ast.Preorder(file) {
		if entry, isEntry := node.(*ast.KeyValueExpr); isEntry {
			if key, isLiteral := entry.Key.(*ast.BasicLit); isLiteral {
				name, err := strconv.Unquote(key.Value)
				require.NoError(t, err)
				info := &types.Info{Types: map[ast.Expr]types.TypeAndValue{}}
				require.NoError(t, types.CheckExpr(fset, nil, token.NoPos, entry.Value, info))
				files[name] = constant.StringVal(info.Types[entry.Value].Value)
			}
		}
	}
	return files
}

func TestOutputDependsOnNeitherPathsNorLineEnds(t *testing.T) {
	runner := newCommandRunner(t)
	files := map[string]string{
		"src/a.cl":            "#include \"../common/b.h\"\n#include <system.h>\n#include HEADER(NAME)\n" + fillKernel,
		"src/computed.h":      "\n",
		"common/b.h":          "#define QUOTE(x) #x\n#define HEADER(x) QUOTE(x)\n#ifdef LATER\n#include <c.h>\n#endif\n",
		"include dir/c.h":     "#include \"sub/d.h\"\n",
		"include dir/sub/d.h": "// d\n",
	}
	for name, text := range files {
		runner.writeFile("first/"+name, text)
		runner.writeFile("second/checkout/"+name, "\ufeff"+strings.ReplaceAll(text, "\n", "\r\n"))
	}
	runner.writeFile("first/src/unused.h", "\n")
	runner.writeFile("system/system.h", "// system\n")
	files["_include1/system.h"] = "// system\n"
	common := []string{"gen", "--package=app", "-o-", "-DNAME=computed.h", "-I", filepath.Join(runner.dir, "system")}
	generated := runner.requireSuccess(append(common, "-I", "first/include dir", "first/src/a.cl")...)
	assert.Equal(t, files, parseEmbeddedFiles(t, generated))
	require.NoError(t, os.Symlink("second/checkout/src", filepath.Join(runner.dir, "link")))
	runner.dir = filepath.Join(runner.dir, "link")
	assert.Equal(t, generated, runner.requireSuccess(append(common, "-I", "../include dir", "./a.cl")...))
}

func TestSourceTextIsEscaped(t *testing.T) {
	runner := newCommandRunner(t)
	name := "a `b`\" {{.}} *.cl"
	text := "// License.\n\n" +
		"//go:generate false\n// +build ignore\n// `quoted` */ {{.}} caf\xe9 \ufeff\u202e\x1b\n" +
		"kernel void first(global int* größe, int a$b) { *größe = sizeof \"/* ` */\"; } // Not a comment of second.\n" +
		"kernel void second(int a, /* neither */ int b, // only b\n int c) { // nor c\n}\n"
	runner.writeFile(name, text)
	generated := runner.requireSuccess("gen", "--package=app", "--type=Filters", "-o-", name)
	assert.Equal(t, map[string]string{name: text}, parseEmbeddedFiles(t, generated))
	formatted, err := format.Source([]byte(generated))
	require.NoError(t, err)
	assert.Equal(t, generated, string(formatted))

	code, _, _ := strings.Cut(generated, "var specOfFilters")
	assert.NotRegexp(t, `(?m)^//(go:| \+build)`, code)
	assert.NotContains(t, generated, "\n//go:")
	assert.Contains(t, code, "// go:generate false\n// \"+build ignore\"\n// `quoted` */ {{.}} caf\ufffd\nfunc (k *Filters) LaunchFirst(")
	assert.Contains(t, code, "\tGröße *ccl.Buffer[int32]\n\tAB    int32\n")
	assert.Contains(t, code, "struct {\n\tA int32\n\t// only b\n\tB int32\n\tC int32\n}")
	assert.NotRegexp(t, "License|Not a comment", code)
}

func TestAStructThatCannotBeReadBecomesBytes(t *testing.T) {
	runner := newCommandRunner(t)
	runner.writeFile("a.cl", `_Pragma("pop_macro(\"X\")")`+"\nstruct pair { int a, b; };\nkernel void f(global struct pair* x) {}\n")
	generated, warnings := runner.run(0, "gen", "--package=app", "-o-", "a.cl")
	assert.Contains(t, generated, "\ntype Pair [8]byte\n")
	assert.Contains(t, warnings, "type pair becomes a byte array: a.cl:1: pop_macro")
}

func TestOptionalTypesHaveTheirGoTypes(t *testing.T) {
	runner := newCommandRunner(t)
	runner.writeFile("a.cl", fillKernel+`#ifdef cl_khr_fp64
kernel void with_double(double3 value) {}
#endif
#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void with_half(half value) {}
#endif
#if __OPENCL_C_VERSION__ >= 200
kernel void with_pointers(global int* global* value) {}
#endif
`)
	generated := runner.requireSuccess("gen", "--package=app", "-o-", "a.cl")
	declared := regexp.MustCompile(`type With(\w+)Args struct \{\s+Value (.*)`).FindAllStringSubmatch(generated, -1)
	if len(declared) == 0 {
		t.Skip("the device has none of the types")
	}
	for _, match := range declared {
		assert.Equal(t, map[string]string{"Double": "ccl.Double3", "Half": "ccl.Half", "Pointers": "*ccl.Buffer[ccl.Pointer]"}[match[1]], match[2])
	}
}

func TestGenExplainsInvalidInput(t *testing.T) {
	runner := newCommandRunner(t)
	for source, expected := range map[string]string{
		"kernel void a_b() {}\nkernel void aB() {}":                             "ABArgs of kernel aB (a.cl:2) collides with that of kernel a_b (a.cl:1)",
		"kernel void f(int n, int N) {}":                                        "kernel f (a.cl:1): the Go name N of parameter N collides with that of parameter n",
		"struct s { int x_1, x1; };\nkernel void f(struct s v) {}":              "type s (a.cl:1): the Go name X1 of member x1 collides with that of member x_1",
		"typedef struct { int x; } f_args;\nkernel void f(global f_args* v) {}": "FArgs of type f_args (a.cl:1) collides with that of kernel f (a.cl:2)",
		"int helper(void) { return 1; }":                                        "no kernel is defined in a.cl",
	} {
		runner.writeFile("a.cl", source)
		assert.Contains(t, runner.requireFailure(exitFailure, "gen", "--package=app", "a.cl"), expected)
	}
	runner.writeFile("main.go", "package app\n")
	runner.env = []string{"GOPACKAGE="}
	for line, expected := range map[string]string{
		"gen --package=app missing.cl":      "missing.cl: no such file",
		"gen --package=app -I missing a.cl": "-I missing is not a directory",
		"gen --package=app -o main.go a.cl": "main.go was not written by ccl gen",
		"gen --package=app -o a.cl a.cl":    "a.cl was not written by ccl gen",
	} {
		assert.Contains(t, runner.requireFailure(exitFailure, strings.Fields(line)...), expected, line)
	}
	for line, expected := range map[string]string{
		"gen a.cl":                            "--package is required",
		"gen --package=func a.cl":             `--package "func" is not`,
		"gen --package=app --type=lower a.cl": `--type "lower" is not`,
		"gen --package=app --check -o- a.cl":  "--check requires an output file",
	} {
		assert.Contains(t, runner.requireFailure(exitUsage, strings.Fields(line)...), expected, line)
	}
	assert.Equal(t, "package app\n", runner.readFile("main.go"))
	assert.NoFileExists(t, filepath.Join(runner.dir, "kernels_gen.go"))
}
