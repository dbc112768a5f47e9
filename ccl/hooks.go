package ccl

import (
	"fmt"

	"github.com/goccl/goccl/internal/clc"
	"github.com/goccl/goccl/internal/compiler"
	"github.com/goccl/goccl/internal/registry"
	"github.com/goccl/goccl/internal/sched"
	"github.com/goccl/goccl/internal/signature"
)

// init gives packages that cannot import ccl, or need its unexported fields, access to its wrappers.
func init() {
	registry.EntryOf = func(w fmt.Stringer) *registry.Entry {
		if e, isEvent := w.(*Event); isEvent {
			e.Handle() // gives the entry a handle to query
		}
		if w, ok := w.(wrapper); ok {
			return w.tableEntry()
		}
		return nil
	}
	sched.UnwrapContext = func(e *registry.Entry) *sched.Context { return &e.Wrapper().(*Context).sched }
	signature.ListParams = func(k fmt.Stringer) []signature.Param { return k.(*Kernel).launcher.Params }
	compiler.ParseProgram = func(program fmt.Stringer) ([]*clc.Unit, error) {
		p := program.(*Program)
		spec := p.newBuildSpec("")
		spec.Sources = p.result.Load().sources
		return spec.ParseSources()
	}
	sched.WrapEvent = func(e *sched.Event) fmt.Stringer { return (*Event)(e) }
	sched.UnwrapEvent = func(e *registry.Entry) *sched.Event { return e.Wrapper().(*Event).schedEvent() }
}
