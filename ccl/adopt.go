package ccl

import (
	"fmt"
	"sync"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/registry"
)

// pendingAdoptions maps each handle that a goroutine is adopting to a channel, which is closed
// afterwards. An adoption waits only for those of the object's parents, so there is no deadlock.
var pendingAdoptions sync.Map

func lockHandle(h cl.Handle) (unlock func()) {
	done := make(chan struct{})
	for {
		other, isPending := pendingAdoptions.LoadOrStore(h, done)
		if !isPending {
			break
		}
		<-other.(chan struct{})
	}
	return func() {
		pendingAdoptions.Delete(h)
		close(done)
	}
}

// adoptHandle returns a new reference to the wrapper of h, which the caller has retained. If the
// table has no such wrapper, it calls wrap to validate and retain the object, and to register one.
func adoptHandle[W wrapper](kindName string, h cl.Handle, wrap func() (W, error)) (W, error) {
	w, err := referenceOrWrap(h, wrap)
	if err != nil {
		var none W
		return none, fmt.Errorf("adopt %s %#x: %w", kindName, h, err)
	}
	return w, nil
}

func referenceOrWrap[W wrapper](h cl.Handle, wrap func() (W, error)) (none W, err error) {
	if h == 0 {
		return none, fmt.Errorf("handle is null (%w)", clerr.ErrArgument)
	}
	// This loads the driver, and registers the platforms and their devices.
	if _, err := Platforms(); err != nil {
		return none, err
	}
	defer lockHandle(h)()
	e := registry.Lookup(h)
	if e == nil || e.Hold() != nil {
		w, err := wrap()
		if err == nil {
			w.tableEntry().RecaptureStack()
		}
		return w, err
	}
	defer e.ReleaseHold()
	w, isSameType := e.Wrapper().(W)
	if !isSameType {
		return none, fmt.Errorf("handle belongs to %s of type %T, expected %T (%w)", e, e.Wrapper(), none, clerr.ErrArgument)
	}
	if err := e.Use(); err != nil {
		return none, err
	}
	defer e.Unpin()
	e.Ref()
	return w, nil
}

// adoptContextChild is adoptHandle for an object whose info parameter contextParam is its context.
// The context is adopted too, and is in use while wrap runs.
func adoptContextChild[W wrapper](kindName string, kind cl.Kind, h cl.Handle, contextParam uint32, wrap func(*Context) (W, error)) (W, error) {
	return adoptHandle(kindName, h, func() (none W, err error) {
		parent, err := cl.QueryValue[cl.Handle](kind.Info(h), contextParam)
		if err != nil {
			return none, err
		}
		ctx, err := NewContextFromHandle(parent)
		if err != nil {
			return none, err
		}
		defer ctx.Destroy()
		if err := ctx.entry.Use(); err != nil {
			return none, err
		}
		defer ctx.entry.Unpin()
		return wrap(ctx)
	})
}

// retainAndRegister retains spec.Handle on behalf of e, and registers e.
func retainAndRegister(kind cl.Kind, e *registry.Entry, spec registry.Spec) error {
	if err := kind.Retain(spec.Handle); err != nil {
		return err
	}
	return e.Register(spec)
}
