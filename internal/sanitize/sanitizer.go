// Package sanitize runs the kernels of a test's context with their memory accesses checked.
//
// The first launch of a program builds an instrumented variant from the text that package rewrite
// produces. Each launch of the variant gets a scratch buffer, which is read once the
// launch has completed: its faults go to the registry, and its footprint to package
// hazard. No command is added to the user's queues.
package sanitize

import (
	"fmt"
	"slices"
	"sync"

	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/compiler"
	"github.com/goccl/goccl/internal/display"
	"github.com/goccl/goccl/internal/launch"
	"github.com/goccl/goccl/internal/mem"
	"github.com/goccl/goccl/internal/registry"
)

// Sanitizer implements [launch.Sanitizer] for one context.
type Sanitizer struct {
	scope       *registry.Scope
	mayConflict func() bool
	scratch     scratchPool

	mu        sync.Mutex
	omissions []string
}

// New returns the sanitizer for the context of scope. mayConflict reports whether the next
// launch could be unordered with another command or with a mapping.
func New(scope *registry.Scope, mayConflict func() bool) *Sanitizer {
	return &Sanitizer{scope: scope, mayConflict: mayConflict}
}

// NewProgram implements [launch.Sanitizer].
func (s *Sanitizer) NewProgram(spec *compiler.BuildSpec, memory *mem.Context, createKernel func(cl.Handle, string) (cl.Handle, error)) launch.CheckedProgram {
	return &program{sanitizer: s, spec: spec, memory: memory, createKernel: createKernel}
}

// Release implements [launch.Sanitizer].
func (s *Sanitizer) Release() error { return s.scratch.close() }

// addOmission records that a kernel ran without some of the checks.
func (s *Sanitizer) addOmission(function, consequence string, reason any) {
	text := fmt.Sprintf("kernel %s %s: %v", display.EscapeControls(function), consequence, reason)
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.omissions) < registry.MaxFaults && !slices.Contains(s.omissions, text) {
		s.omissions = append(s.omissions, text)
	}
}

// ListOmissions returns a line for each kernel that ran without some of the checks.
func (s *Sanitizer) ListOmissions() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.omissions)
}
