package compiler

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/signature"
)

// Signatures are the parameters of a program's kernels, by name.
type Signatures = map[string][]signature.Param

// Signatures describes the kernels of an executable that r built. If the program
// lacks argument info or a probe of its types, it builds variants that have them.
// A parameter that they do not describe either stays unknown.
func (r *BuildSpec) Signatures(program cl.Handle) (Signatures, error) {
	kernels, err := describeKernels(program)
	if err != nil || len(r.Sources) == 0 {
		return kernels, err
	}
	prefix, lacksArgInfo := "", false
	for _, name := range slices.Sorted(maps.Keys(kernels)) {
		if params := kernels[name]; len(params) == 0 {
			prefix += fmt.Sprintf("#define %s(nothing) %[1]s(int ccl_unused)\n", name)
		} else {
			lacksArgInfo = lacksArgInfo || params[0].TypeName == ""
		}
	}
	if !lacksArgInfo {
		return kernels, resolver{r, program, ""}.resolveParams(kernels)
	}

	// In this variant, prefix gives a parameter to each kernel that has none: see argInfo.
	variant, err := r.buildVariant(func(_ int, s Source) (string, string) {
		return DisableWarningsPragma + prefix + s.UnitWithProbe().Text, withArgInfo(s.Options)
	})
	if err != nil {
		return kernels, keepResourceError(err)
	}
	defer r.release(variant)
	described, err := describeKernels(variant)
	if err != nil {
		return kernels, keepResourceError(err)
	}
	for name, params := range described {
		if len(params) == len(kernels[name]) {
			copy(kernels[name], params)
		}
	}
	return kernels, resolver{r, variant, prefix}.resolveParams(kernels)
}

func describeKernels(program cl.Handle) (Signatures, error) {
	names, err := listKernelNames(program)
	if err != nil {
		return nil, err
	}
	return Describe(program, slices.DeleteFunc(names, isProbeKernel))
}

// listKernelNames returns the kernels of a program whose build has succeeded.
func listKernelNames(program cl.Handle) ([]string, error) {
	names, err := cl.QueryString(cl.Programs.Info(program), cl.ProgramKernelNames)
	if errors.Is(err, clerr.InvalidProgramExecutable) { // Intel's CPU runtime, for a source without kernels
		return nil, nil
	}
	return strings.FieldsFunc(names, func(c rune) bool { return c == ';' }), err
}

// Describe returns the argument info of the named kernels.
func Describe(program cl.Handle, names []string) (Signatures, error) {
	kernels := Signatures{}
	for _, name := range names {
		kernels[name] = nil
		err := withKernel(program, name, func(kernel cl.Handle) (err error) {
			kernels[name], err = describeParams(kernel)
			return err
		})
		// A kernel that cannot be created, such as one that calls an undefined function
		// on Oclgrind, does not affect the others.
		if cl.IsResourceExhausted(err) {
			return nil, fmt.Errorf("kernel %s: %w", name, err)
		}
	}
	return kernels, nil
}

func withKernel(program cl.Handle, name string, use func(cl.Handle) error) error {
	kernel, err := cl.CreateKernel(program, name)
	if err != nil {
		return err
	}
	return errors.Join(use(kernel), cl.Kernels.Release(kernel))
}

func describeParams(kernel cl.Handle) ([]signature.Param, error) {
	n, err := cl.QueryValue[uint32](cl.Kernels.Info(kernel), cl.KernelNumArgs)
	if err != nil {
		return nil, err
	}
	params := make([]signature.Param, n)
	for i := range params {
		info := cl.ArgInfo(kernel, i)
		typeName, err1 := cl.QueryString(info, cl.KernelArgTypeName)
		address, err2 := cl.QueryValue[uint32](info, cl.KernelArgAddressQualifier)
		access, err3 := cl.QueryValue[uint32](info, cl.KernelArgAccessQualifier)
		qualifiers, err4 := cl.QueryValue[uint64](info, cl.KernelArgTypeQualifier)
		name, err5 := cl.QueryString(info, cl.KernelArgName) // SPIR-V may have types but no names
		if err := errors.Join(err1, err2, err3, err4, err5); cl.IsResourceExhausted(err) {
			return nil, err
		}
		if errors.Join(err1, err2, err3, err4) == nil {
			params[i] = signature.NewParam(name, typeName, address, access, qualifiers)
		}
	}
	return params, nil
}

// keepResourceError returns err if it reports exhausted memory or resources, and otherwise
// nil. Ignoring such an error would make the checks depend on the load.
func keepResourceError(err error) error {
	if cl.IsResourceExhausted(err) {
		return err
	}
	return nil
}
