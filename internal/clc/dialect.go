package clc

import (
	"fmt"
	"strings"
)

// builtInTypes declares the types of OpenCL C as typedef names. Their definitions are
// irrelevant, since the tree is not type-checked.
var builtInTypes = func() string {
	names := strings.Fields(`bool half uchar ushort uint ulong size_t ptrdiff_t intptr_t uintptr_t
		sampler_t event_t queue_t clk_event_t ndrange_t reserve_id_t cl_mem_fence_flags
		kernel_enqueue_flags_t clk_profiling_info memory_order memory_scope
		image1d_t image1d_array_t image1d_buffer_t image2d_t image2d_array_t image3d_t
		image2d_depth_t image2d_array_depth_t image2d_msaa_t image2d_array_msaa_t
		image2d_msaa_depth_t image2d_array_msaa_depth_t
		atomic_int atomic_uint atomic_long atomic_ulong atomic_half atomic_float atomic_double atomic_flag
		atomic_size_t atomic_ptrdiff_t atomic_intptr_t atomic_uintptr_t`)
	for scalar := range strings.FieldsSeq("char uchar short ushort int uint long ulong half float double") {
		for _, width := range []string{"2", "3", "4", "8", "16"} {
			names = append(names, scalar+width)
		}
	}
	// Clang predefines these as macros, which the front end expands only in directives.
	for stem := range strings.FieldsSeq("INT8 INT16 INT32 INT64 INTMAX INTPTR") {
		names = append(names, "__"+stem+"_TYPE__", "__U"+stem+"_TYPE__")
	}
	names = append(names, "__SIZE_TYPE__", "__PTRDIFF_TYPE__", autoTypePlaceholder)
	return "typedef int " + strings.Join(names, ", ") + ";\n"
}()

// builtInMacros turn the built-in functions that take a type into C expressions.
const builtInMacros = `
#define __builtin_astype(value, type) ((type)(value))
#define __builtin_convertvector(value, type) ((type)(value))
#define __builtin_offsetof(type, member) sizeof(((type*)0)->member)
#define __builtin_types_compatible_p(a, b) (sizeof(a) == sizeof(b))
`

// qualifierPlaceholder replaces each qualifier of OpenCL C. cc accepts it wherever they can be.
const qualifierPlaceholder = "_Nonnull"

// autoTypePlaceholder is a typedef name that replaces __auto_type, which cc accepts only without qualifiers.
const autoTypePlaceholder = "__ccl_auto_type"

// translateKeyword returns the GNU C spelling of a token.
func translateKeyword(text string) string {
	switch strings.TrimPrefix(text, "__") {
	case "kernel", "global", "local", "constant", "private", "generic", "read_only", "write_only", "read_write":
		return qualifierPlaceholder
	case "auto_type":
		return strings.Replace(text, "__auto_type", autoTypePlaceholder, 1)
	case "vec_step":
		return "sizeof"
	case "extension__":
		return ""
	}
	return text
}

// translateTokens calls write with the GNU C spelling of each token, which may be empty.
// It omits attributes: cc rejects many valid ones, and can loop forever on an invalid one.
func translateTokens(tokens []token, write func(text string)) error {
	omittedEnd := 0
	for i, t := range tokens {
		switch {
		case i < omittedEnd:
			write("")
		case isAttribute(t.text):
			omittedEnd = skipBrackets(tokens, i+1)
			write("")
		case strings.TrimPrefix(t.text, "__") == "kernel_exec": // a macro for kernel and two attributes
			omittedEnd = skipBrackets(tokens, i+1)
			write(qualifierPlaceholder)
		case strings.HasPrefix(t.text, "#"): // cc would execute it
			return fmt.Errorf("%s: stray %s", t.line.position, t.text)
		case t.text == "pipe" && isIdentifier(textAt(tokens, i+1)): // a keyword only since OpenCL C 2.0
			write(qualifierPlaceholder)
		default:
			write(translateKeyword(t.text))
		}
	}
	return nil
}
