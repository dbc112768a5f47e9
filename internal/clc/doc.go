// Package clc is the OpenCL C front end, on modernc.org/cc/v4.
//
// The package determines which files a program includes ([Inline]), and
// what it declares and calls ([Parse]). The driver compiles the user's own text. Only
// memcheck's instrumented copy is generated from this package's expansion of it ([Editor]).
//
// cc scans, expands macros, evaluates expressions and parses. This package
// executes conditionals and includes itself, because cc does not report which
// macros a conditional tests, ignores #pragma once, and resolves an include
// relative to the name in a #line directive.
package clc
