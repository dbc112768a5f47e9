package compiler

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/clc"
)

// ParseProgram is ParseSources for a built *ccl.Program that the caller keeps alive. Package
// ccl sets it, so that the generator needs no exported accessor.
var ParseProgram func(program fmt.Stringer) ([]*clc.Unit, error)

// ParseSources returns a unit for each of r.Sources, or the reason why those would not be
// the program that each device runs.
func (r *BuildSpec) ParseSources() ([]*clc.Unit, error) {
	switch {
	case r.IsAdopted:
		return nil, errors.New("another binding built the program")
	case !r.IsComplete():
		return nil, errors.New("the program has no source")
	}
	var units []*clc.Unit
	for _, s := range r.Sources {
		parsed, err := r.parseForDevices(s)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(parsed[1:], func(other *clc.Unit) bool { return !other.HasSameTokens(parsed[0]) }) {
			return nil, errors.New("the source differs between the devices of the context")
		}
		units = append(units, parsed[0])
	}
	return units, nil
}

// BuildRewritten builds a variant from texts, which replace r.Sources and have their macros
// expanded. The error of a failed build has the first error of its log.
func (r *BuildSpec) BuildRewritten(texts []string, extraOptions string) (cl.Handle, error) {
	return r.buildVariant(func(i int, s Source) (string, string) {
		var options []string
		for _, option := range clc.SplitOptions(s.Options) {
			// OpenCL C has static functions from 1.2, which is the default.
			if flag := option.Flag; option.Operand == "" && flag != "-Werror" && flag != "-cl-std=CL1.0" && flag != "-cl-std=CL1.1" {
				options = append(options, flag)
			}
		}
		return DisableWarningsPragma + texts[i], strings.Join(append(options, extraOptions), " ")
	})
}

// appendFirstError adds the first error in the log of program to err, which may be nil.
func (r *BuildSpec) appendFirstError(program cl.Handle, err error) error {
	if !isCompilerFailure(err) {
		return err
	}
	log, _ := cl.QueryString(cl.BuildInfo(program, r.Devices[0]), cl.ProgramBuildLog) // err is complete without it
	for line := range strings.Lines(log) {
		if strings.Contains(line, "error") {
			return fmt.Errorf("%s (%w)", strings.TrimSpace(line), err)
		}
	}
	return err
}
