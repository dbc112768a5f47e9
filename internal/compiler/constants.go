package compiler

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/signature"
)

// The values of constant expressions reach the host as the array lengths in the parameter
// types of empty kernels, which clGetKernelArgInfo reports. The kernels are never run.

// valuesPerKernel pointers fit in the smallest CL_DEVICE_MAX_PARAMETER_SIZE of a full profile, 1024 bytes.
const valuesPerKernel = 120

var arrayLength = regexp.MustCompile(`\[(\d{1,10})\]`)

// formatConstants returns the kernels that carry the values of expressions.
//
// Argument info describes only one device. With several, further kernels carry checksums
// of the values in their required work-group size, which is reported for every device.
func (r *BuildSpec) formatConstants(expressions []string) string {
	var text strings.Builder
	for i, expression := range expressions {
		fmt.Fprintf(&text, "enum { %svalue%d = %s };\n", signature.ProbeNamespace, i, expression)
	}
	for first := 0; first < len(expressions); first += valuesPerKernel {
		var params, terms []string
		for i := first; i < min(first+valuesPerKernel, len(expressions)); i++ {
			// A length of 0 is not valid.
			params = append(params, fmt.Sprintf("__global char (*%sp%d)[1 + %[1]svalue%[2]d]", signature.ProbeNamespace, i))
			terms = append(terms, fmt.Sprintf("%svalue%d * %dUL", signature.ProbeNamespace, i, 2*i+1))
		}
		for _, modulus := range r.listChecksumModuli() {
			// NVIDIA's compiler requires a parameter: see argInfo.
			fmt.Fprintf(&text, "__attribute__((reqd_work_group_size(1 + (%s) %% %d, 1, 1))) __kernel void %s%d_%[2]d(int %[3]sunused) {}\n",
				strings.Join(terms, " + "), modulus, signature.ProbeNamespace, first)
		}
		fmt.Fprintf(&text, "__kernel void %s%d(%s) {}\n", signature.ProbeNamespace, first, strings.Join(params, ", "))
	}
	return text.String()
}

// listChecksumModuli returns primes that are valid work-group sizes (see macros.cl), or nil for one device.
func (r *BuildSpec) listChecksumModuli() []int {
	if len(r.Devices) == 1 {
		return nil
	}
	return []int{251, 241, 239}
}

// readConstants returns the count values that the kernels of namespace carry in program.
func (r *BuildSpec) readConstants(program cl.Handle, namespace string, count int) ([]int, error) {
	values := make([]int, count)
	for first := 0; first < count; first += valuesPerKernel {
		err := withKernel(program, fmt.Sprint(namespace, first), func(kernel cl.Handle) error {
			for i := range min(valuesPerKernel, count-first) {
				typeName, err := cl.QueryString(cl.ArgInfo(kernel, i), cl.KernelArgTypeName)
				if err != nil {
					return err
				}
				match := arrayLength.FindStringSubmatch(typeName)
				if match == nil {
					return fmt.Errorf("type name %q has no array length", typeName)
				}
				length, _ := strconv.Atoi(match[1])
				values[first+i] = length - 1
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		for _, modulus := range r.listChecksumModuli() {
			if err := withKernel(program, fmt.Sprint(namespace, first, "_", modulus), r.compareChecksums); err != nil {
				return nil, err
			}
		}
	}
	return values, nil
}

func (r *BuildSpec) compareChecksums(kernel cl.Handle) error {
	checksums := make([][3]int, len(r.Devices))
	for i, device := range r.Devices {
		var err error
		if checksums[i], err = cl.QueryValue[[3]int](cl.WorkGroupInfo(kernel, device), cl.KernelCompileWorkGroupSize); err != nil {
			return err
		}
	}
	if len(slices.Compact(checksums)) > 1 {
		return errors.New("the values differ between devices")
	}
	return nil
}
