package worksize

import (
	"regexp"
	"strings"

	"github.com/goccl/goccl/internal/clc"
)

func newSet(words string) map[string]bool {
	set := make(map[string]bool)
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

var (
	allowedPragmas = newSet(`OPENCL STDC unroll nounroll once pack`)

	// deniedIdentifier matches the names through which a work-item could observe
	// its launch or another work-item, and those reserved for the compiler.
	deniedIdentifier = regexp.MustCompile(`^(_|get_(global|local|group|num|enqueued|kernel|default_queue)|` +
		`(intel|amd|arm|qcom|pocl|POCL|llvm|opencl|enqueue|clock_read|atomic|atom)_)|` +
		`^(local|to_local|barrier|printf|asm|extern|volatile|pipe|address_space|kernel_exec)$|` +
		`work_group|sub_group|wait_group|mem_fence`)

	// allowedIdentifiers are the exceptions to deniedIdentifier.
	allowedIdentifiers = newSet(`get_global_id opencl_unroll_hint
		__kernel __global __constant __private __read_only __write_only __read_write
		__attribute__ __restrict __restrict__ __inline __inline__ __const __typeof__ __alignof__
		__func__ __OPENCL_VERSION__ __OPENCL_C_VERSION__ _Bool _Static_assert`)

	// commutativeAtomic matches the atomic operations whose effect does not depend on
	// the order of the work-items. Their return value does.
	commutativeAtomic = regexp.MustCompile(`^atom(ic)?_(add|sub|inc|dec|min|max|and|or|xor)$`)

	// pureBuiltIn matches the functions, other than the arithmetic ones, whose result is the
	// same in every launch that has a given global ID.
	pureBuiltIn = regexp.MustCompile(`^(get_global_id|get_work_dim|prefetch|` +
		`v(load|store)(a?_half)?\d*(_rt[eznp])?|(read|write)_image(f|i|ui|h)|get_image_\w+)$`)
)

func isDenied(name string) bool {
	return !allowedIdentifiers[name] && deniedIdentifier.MatchString(name)
}

func isPureBuiltIn(name string) bool {
	return clc.IsArithmeticFunction(name) || pureBuiltIn.MatchString(name)
}
