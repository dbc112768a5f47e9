package compiler

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/clc"
	"github.com/goccl/goccl/internal/source"
)

// Resolve returns unit with the includes that options select. It queries the driver for the
// macros that they depend on.
func (r *BuildSpec) Resolve(unit *source.Unit, options source.Options) (Source, error) {
	for {
		resolved, driverOptions, err := unit.Resolve(options, r.getDistinctMacros(options.String()))
		if err != nil {
			return Source{}, fmt.Errorf("%w (%w)", err, clerr.ErrArgument)
		}
		if len(resolved.Queries()) > 0 {
			if err = r.queryMacros(driverOptions, resolved.Queries()); err == nil {
				continue
			}
		}
		// The build fails too, and has a log. ROCm returns the status of clCompileProgram.
		if errors.Is(err, clerr.InvalidBuildOptions) || errors.Is(err, clerr.InvalidCompilerOptions) {
			err = nil
		}
		return Source{Unit: resolved, Options: driverOptions}, err
	}
}

// parseWith parses s without calling the driver. Macros that predefined lacks are assumed
// to be undefined, and are listed in the unit's Assumed, also with an error.
func (s Source) parseWith(predefined clc.Macros) (*clc.Unit, error) {
	return s.Unit.Parse(s.Options, predefined)
}

// parse returns r.Sources[i] as the first device compiles it.
func (r *BuildSpec) parse(i int) (*clc.Unit, error) {
	units, err := r.parseForDevices(r.Sources[i])
	if err != nil {
		return nil, err
	}
	return units[0], nil
}

// parseForDevices returns a unit for each distinct set of predefined macros among the
// devices. It queries the driver for every macro that a conditional tests.
func (r *BuildSpec) parseForDevices(s Source) ([]*clc.Unit, error) {
	for {
		var units []*clc.Unit
		var queries []string
		var parseErr error
		for _, predefined := range r.getDistinctMacros(s.Options) {
			unit, err := s.parseWith(predefined)
			units, queries, parseErr = append(units, unit), append(queries, unit.Assumed...), cmp.Or(parseErr, err)
		}
		if len(queries) == 0 {
			return units, parseErr
		}
		slices.Sort(queries)
		queries = slices.Compact(queries)
		if err := r.queryMacros(s.Options, queries); err != nil {
			return nil, err
		}
		// If every assumption was right, the units are valid.
		if !slices.ContainsFunc(r.getKnownMacros(s.Options), func(macros clc.Macros) bool {
			return slices.ContainsFunc(queries, func(query string) bool { return macros[query].Defined })
		}) {
			return units, parseErr
		}
	}
}
