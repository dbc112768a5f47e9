package clc_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"modernc.org/cc/v4"

	"github.com/goccl/goccl/internal/clc"
)

// listDeclared returns "name@file:line" for each variable or function that the program declares first in a declaration.
func listDeclared(tree *clc.Tree) string {
	var names []string
	for list := tree.TranslationUnit; list != nil; list = list.TranslationUnit {
		var declarator *cc.Declarator
		if d := list.ExternalDeclaration; d.FunctionDefinition != nil {
			declarator = d.FunctionDefinition.Declarator
		} else if d.Declaration != nil && d.Declaration.InitDeclaratorList != nil {
			declarator = d.Declaration.InitDeclaratorList.InitDeclarator.Declarator
		} else {
			continue
		}
		if position := tree.Locate(declarator); position != (clc.Position{}) {
			names = append(names, fmt.Sprint(declarator.Name(), "@", strings.TrimPrefix(position.String(), "<source>:")))
		}
	}
	return strings.Join(names, " ")
}

var preprocessorCases = map[string]struct{ text, options, expected string }{
	"conditionals":       {"#if A > 1\nint a;\n#elif defined B\nint b;\n#else\nint c;\n#endif\n", "-DA -D B", "b@4"},
	"undefined option":   {"#ifdef A\nint a;\n#endif\nint b;\n", "-DA -UA", "b@4"},
	"defined in a macro": {"#define A 0\n#define HAS defined(A)\n#if HAS && true\nint a;\n#endif\n", "", "a@4"},
	"self-reference":     {"#define A A + 1\n#if A == 1\nint a;\n#endif\n", "", "a@3"},
	"pasted qualifier":   {"#define J(a, b) a##b\n#define K(a, b) J(a, b)\nconstant int K(in_, global) = 1;\n", "", "in_global@3"},
	"line number":        {"#define J(a, b) a##b\n#define K(a, b) J(a, b)\n#line 40 \"a\\\\b.h\"\nint K(pad, __LINE__);\n", "", `pad40@a\b.h:40`},
	"arguments on lines": {"#define D(a, b) a b;\n\nD(int,\n#ifdef X\nx\n#else\ny\n#endif\n)\nint z;\n", "", "y@3 z@10"},
	"continuations":      {"in\\\n\\ \nt a; // \\\nint b;\n/* *??/\n/ int c;\n", "", "a@1 c@5"},
	"apostrophes":        {"#if 0\ndon't /*\nsay \"\n#endif\nint a; // */\n", "", "a@5"},
	"push and pop":       {"#define A a\n#pragma push_macro(\"A\")\n#undef A\n#pragma pop_macro(\"A\")\n#ifdef A\nint A;\n#endif\n", "", "a@6"},
	"many conditionals":  {strings.Repeat("#if 1\n#endif\n", 1000) + "int a;\n", "", "a@2001"},
	"redefined keywords": {"#ifndef __global\n#define __attribute__(x)\n#endif\nint __attribute__((1 1)) a;\n", "", "a@4"},
	"own built-in types": {"typedef unsigned int uint;\ntypedef struct __attribute__((packed)) { int pipe; } float3;\n", "", "uint@1 float3@2"},
	"attributes":         {"enum __attribute__((packed)) E { A } e;\n__kernel_exec(4, int) void k(int* __attribute__((a)) p) __attribute__((b(int))) {}\n", "", "e@1 k@2"},
	"OpenCL C": {`kernel __attribute__((reqd_work_group_size(1, 1, 1), vec_type_hint(float4)))
		void k(global const float4* restrict a, read_only image2d_t b, int local* private c, read_only pipe int d) {
			local int e[vec_step(int4)];
			__attribute__((opencl_unroll_hint(2))) for (;;) *(global half*)a = (float2)(1.f, 2e-1h).s0 + sizeof(local int*);
			if (e) _Pragma("unroll") while (__builtin_astype(1, float)) {}
		}`, "", "k@2"},
}

func TestParseFollowsThePreprocessor(t *testing.T) {
	for name, c := range preprocessorCases {
		t.Run(name, func(t *testing.T) {
			unit, err := clc.Parse(c.text, clc.Config{Options: c.options})
			require.NoError(t, err)
			assert.Equal(t, c.expected, listDeclared(unit.Declarations))
			tree, err := unit.ParseBodies()
			require.NoError(t, err)
			assert.Equal(t, c.expected, listDeclared(tree))
		})
	}
}

func TestParseListsTheMacrosThatItAssumed(t *testing.T) {
	const text = `#undef GONE
		#define J(a, b) a##b
		#if J(__OPENCL_, VERSION__) >= 120 && !defined GONE && OPTION
		#if __has_builtin(x)
		int a;
		#endif
		#endif`
	config := clc.Config{Options: "-DOPTION", Predefined: clc.Macros{"GONE": {Defined: true}}}
	for _, definition := range [][2]string{{"__OPENCL_VERSION__", "(100 + 200)"}, {"__has_builtin ( x )", "1"}} {
		query, value := definition[0], definition[1]
		unit, err := clc.Parse(text, config)
		require.NoError(t, err)
		assert.Equal(t, []string{query}, unit.Assumed)
		assert.Empty(t, listDeclared(unit.Declarations))
		config.Predefined[query] = clc.Macro{Defined: true, Value: value}
	}
	unit, err := clc.Parse(text, config)
	require.NoError(t, err)
	assert.Empty(t, unit.Assumed)
	assert.Equal(t, []string{"GONE", "J", "OPTION"}, unit.MacroNames)
	assert.Equal(t, "a@5", listDeclared(unit.Declarations))
}

func TestUnparsableBodyDoesNotAffectDeclarations(t *testing.T) {
	unit, err := clc.Parse("void f(void) {\nint (^block)(void) = ^{ return 1; };\n}\nconstant int a[] = (int[]){1};", clc.Config{})
	require.NoError(t, err)
	assert.Equal(t, "f@1 a@4", listDeclared(unit.Declarations))
	_, err = unit.ParseBodies()
	assert.ErrorContains(t, err, "<source>:2: unexpected")
}

func TestParseRejectsUnsupportedInput(t *testing.T) {
	exponential := "#define M0 1,\n"
	for i := range 40 {
		exponential += fmt.Sprintf("#define M%d M%d M%[2]d\n", i+1, i)
	}
	for _, c := range []struct{ text, options, expected string }{
		{"\n#include <stdint.h>\n", "", "<source>:2: only the driver can find <stdint.h>"},
		{"#if 1\n", "", "<source>:1: unterminated #if"},
		{"#else\n", "", "<source>:1: #else without #if"},
		{"/*\n", "", "unterminated comment"},
		{"#elifdef A\n", "", "<source>:1: #elifdef A"},
		{"#warning /*\nint a; // */\n", "", "#warning extends over several lines"},
		{"#if 1uu\n#endif\n", "", "unsupported syntax"},
		{"int* const", "", "expected type qualifier"},
		{"struct S { int a[* __attribute__", "", "parse: "},
		{"", "-include a.h", "option -include"},
		{"", "-cl-std=CLC++", "option -cl-std=CLC++"},
		{"int a = " + strings.Repeat("(", 1000), "", "<source>:1: brackets are nested more than 256 deep"},
		{"#if " + strings.Repeat("(", 1000) + "\n#endif\n", "", "brackets are nested more than 256 deep"},
		{"int a = " + strings.Repeat("!", 100_000), "", "statement has more than 65536 tokens"},
		{"void f() {" + strings.Repeat("if (a); else ", 20_000), "", "statement has more than 65536 tokens"},
		{exponential + "M40", "", "macro expansion"},
		{strings.Repeat(" ", clc.MaxTextBytes+1), "", "exceeds the limit of 64 MiB"},
	} {
		_, err := clc.Parse(c.text, clc.Config{Options: c.options})
		assert.ErrorContains(t, err, c.expected)
	}
}

func TestParseRejectsPopMacroInAPragmaOperator(t *testing.T) {
	const redefinition = "#define N 1\n#pragma push_macro(\"N\")\n#undef N\n#define PRAGMA(text) _Pragma(#text)\n"
	const conditional = "\n#ifdef N\nvoid stack_pop_macro(void) {}\n#endif\n"
	for _, operator := range []string{`_Pragma("pop_macro(\"N\")")`, `PRAGMA(pop_macro("N"))`} {
		_, err := clc.Parse(redefinition+operator+conditional, clc.Config{})
		assert.ErrorContains(t, err, "<source>:5: pop_macro", operator)
	}
	unit, err := clc.Parse(redefinition+`#pragma pop_macro("N")`+conditional, clc.Config{})
	require.NoError(t, err)
	assert.True(t, unit.Defines("stack_pop_macro"))
}
