package compiler

import (
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/signature"
)

type resolvedTypes = map[string]signature.ResolvedType

// A resolver finds the types behind the typedef names and tags of a program's parameters.
type resolver struct {
	*BuildSpec
	program cl.Handle // has argument info, and the sources' embedded probes
	prefix  string    // that the sources need to compile with argument info
}

// resolveParams resolves each parameter in the sources that may define its kernel.
// Linked sources may use one name for different types, so those must agree.
func (r resolver) resolveParams(kernels Signatures) error {
	unresolved := slices.DeleteFunc(slices.Collect(maps.Keys(kernels)), func(kernel string) bool {
		return !slices.ContainsFunc(kernels[kernel], func(p signature.Param) bool { return p.UnresolvedName() != "" })
	})
	if len(unresolved) == 0 {
		return nil
	}
	origins, err := r.findOrigins(unresolved)
	if err != nil {
		return err
	}
	candidates := map[*signature.Param][]signature.ResolvedType{}
	for i := range r.Sources {
		typeNames := map[*signature.Param]string{}
		for _, kernel := range origins[i] {
			for j := range kernels[kernel] {
				if p := &kernels[kernel][j]; p.UnresolvedName() != "" {
					typeNames[p] = p.UnresolvedName()
				}
			}
		}
		// Sorted names give the same text each time, for the driver's cache.
		types, err := r.resolveNames(i, slices.Compact(slices.Sorted(maps.Values(typeNames))))
		if err != nil {
			return err
		}
		for p, name := range typeNames {
			if resolved, exists := types[name]; exists {
				candidates[p] = append(candidates[p], resolved)
			}
		}
	}
	for p, types := range candidates {
		if !slices.ContainsFunc(types[1:], func(t signature.ResolvedType) bool { return !reflect.DeepEqual(t, types[0]) }) {
			p.Resolve(types[0])
		}
	}
	return nil
}

// findOrigins returns, for each source, those of kernels that it may define.
func (r resolver) findOrigins(kernels []string) ([][]string, error) {
	if !r.linked {
		return [][]string{kernels}, nil
	}
	origins, unassigned := make([][]string, len(r.Sources)), slices.Clone(kernels)
	var unparsed []int
	for i := range r.Sources {
		unit, err := r.parse(i)
		if cl.IsResourceExhausted(err) {
			return nil, err
		} else if err != nil {
			unparsed = append(unparsed, i)
			continue
		}
		unassigned = slices.DeleteFunc(unassigned, func(kernel string) bool {
			isDefined := unit.Defines(strings.TrimPrefix(kernel, "_cl_")) // see quirks.RenamesBuiltInNames
			if isDefined {
				origins[i] = append(origins[i], kernel)
			}
			return isDefined
		})
	}
	for _, i := range unparsed {
		if r.IsComplete() { // otherwise the kernel may come from a binary
			origins[i] = unassigned
		}
	}
	return origins, nil
}

// resolveNames returns the types that names denote in r.Sources[i], without those that
// the compiler does not describe.
func (r resolver) resolveNames(i int, names []string) (resolvedTypes, error) {
	if len(names) == 0 {
		return nil, nil
	}
	types, err := r.readEmbeddedProbe(r.program, r.Sources[i])
	if err != nil || !slices.ContainsFunc(names, func(name string) bool { _, exists := types[name]; return !exists }) {
		return types, err
	}
	unit, parseErr := r.parse(i)
	if cl.IsResourceExhausted(parseErr) {
		return nil, parseErr
	}
	var macroNames []string
	if unit != nil {
		macroNames = unit.MacroNames
	}
	types, err = r.compileProbe(i, probeSpec{probe: signature.NewProbe(unit, parseErr, names), macroNames: macroNames})
	if types != nil || err != nil {
		return types, err
	}

	// One type can fail the probe of all. Each gets its own, unless the compiler rejects even that of char.
	if types, err = r.compileProbe(i, probeSpec{probe: signature.NewProbe(nil, errMembersRejected, []string{"char"})}); types == nil {
		return nil, err
	}
	for _, name := range names {
		probe := signature.NewProbe(unit, parseErr, []string{name})
		for _, spec := range []probeSpec{
			{probe: probe, macroNames: macroNames},
			{probe: probe, macroNames: macroNames, restoresMacros: true},
			{probe: signature.NewProbe(nil, errMembersRejected, []string{name}), macroNames: macroNames},
		} {
			found, err := r.compileProbe(i, spec)
			if err != nil {
				return nil, err
			}
			if maps.Copy(types, found); found != nil {
				break
			}
		}
	}
	return types, nil
}

var errMembersRejected = errors.New("the compiler rejected the query of its members")

// compileProbe builds a variant in which r.Sources[i] has a probe. It returns nil if that fails.
func (r resolver) compileProbe(i int, spec probeSpec) (resolvedTypes, error) {
	if len(spec.probe.Expressions) == 0 {
		return spec.probe.Decode(nil), nil
	}
	text := r.formatProbe(r.Sources[i], spec)
	program, err := r.buildVariant(func(j int, s Source) (string, string) {
		if j == i {
			return DisableWarningsPragma + r.prefix + text.prefix + s.Unit.Text + text.suffix, withArgInfo(s.Options)
		}
		return DisableWarningsPragma + r.prefix + s.Unit.Text, withArgInfo(s.Options)
	})
	if err != nil {
		return nil, keepResourceError(err)
	}
	defer r.release(program)
	values, err := r.readProbe(program, text)
	if err != nil {
		return nil, keepResourceError(err)
	}
	return spec.probe.Decode(values), nil
}
