package main

import (
	"fmt"
	"math/rand/v2"

	"github.com/goccl/goccl/ccl"
)

func init() {
	register(group{name: "build", order: 42, peers: defaultPeers, cases: []benchCase{
		newColdBuildCase("Cold build, built-in parameter types", false),
		newColdBuildCase("Cold build, struct parameters", true),
		newBuildAndLaunchCase("Cold build and launch, built-in parameter types", true, false),
		newBuildAndLaunchCase("Cold build and launch, struct parameters", true, true),
		newBuildAndLaunchCase("Cached build and launch, built-in parameter types", false, false),
		newBuildAndLaunchCase("Cached build and launch, struct parameters", false, true),
	}})
}

// buildProgram builds text. If isCold, a random constant keeps it out of the driver's cache.
func buildProgram(s *session, text string, isCold, withStruct bool) (*ccl.Program, error) {
	salt := boolToInt[isCold] * int(rand.Int32())
	program, err := ccl.NewProgram(s.ctx, fmt.Sprintf("#define SALT %d\n#define STRUCT %d\n%s", salt, boolToInt[withStruct], text))
	if err != nil {
		return nil, err
	}
	if err := program.Build(); err != nil {
		program.Destroy()
		return nil, err
	}
	return program, nil
}

// newColdBuildCase measures the time from a new source to a kernel object.
func newColdBuildCase(name string, withStruct bool) benchCase {
	return benchCase{
		name: name, workload: fmt.Sprint("cold_build ", boolToInt[withStruct]), slow: true,
		expected: expectOperationCount,
		setup: func(s *session) trial {
			text := source("build")
			return newCountingTrial(func(int) (bool, error) {
				program, err := buildProgram(s, text, true, withStruct)
				if err != nil {
					return false, err
				}
				defer program.Destroy()
				kernel, err := program.Kernel("count")
				return err == nil && kernel.Params()[1].Size == 4, err
			})
		},
	}
}

// newBuildAndLaunchCase includes the first launch, until which a driver or goccl may defer compilation.
func newBuildAndLaunchCase(name string, isCold, withStruct bool) benchCase {
	return benchCase{
		name: name, workload: fmt.Sprint("build ", boolToInt[isCold], boolToInt[withStruct]), slow: isCold,
		expected: expectOperationCount,
		setup: func(s *session) trial {
			text, count := source("build"), s.zeros(1)
			var amount any = 1
			if withStruct {
				amount = struct{ One uint32 }{1}
			}
			return trial{sum: s.newChecksumFunc(count), step: func(int) error {
				program, err := buildProgram(s, text, isCold, withStruct)
				if err != nil {
					return err
				}
				defer program.Destroy()
				if err := program.Launch("count", s.q, ccl.Range(1), count, amount); err != nil {
					return err
				}
				return s.q.Finish()
			}}
		},
	}
}
