package ccl

import (
	"errors"
	"fmt"
	"math"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/launch"
	"github.com/goccl/goccl/internal/mem"
	"github.com/goccl/goccl/internal/signature"
)

// Arg is a special kernel argument: see [Local], [Unchecked] and [Skip].
type Arg struct {
	skip      bool
	unchecked Mem
	element   *signature.Element // of local memory
	length    int
	err       error
}

// Local returns the argument for a `local T*` parameter: n elements of local memory for each
// work-group. A launch returns ErrArgument if T or n is invalid.
func Local[T any](n int) Arg {
	element, err := signature.ElementOf[T]()
	return Arg{element: element, length: n, err: err}
}

// Unchecked passes the buffer m for a pointer parameter without checking its element type.
func Unchecked(m Mem) Arg {
	if m == nil {
		return Arg{err: errUncheckedNil}
	}
	return Arg{unchecked: m}
}

// Skip is a placeholder for the value that SetArg or SetArgs has bound to the parameter.
func Skip() Arg { return Arg{skip: true} }

// objectArgument is a wrapper that can be a kernel argument: a buffer, an image or a sampler.
type objectArgument interface {
	wrapper
	// memObject returns nil for a sampler or a nil wrapper.
	memObject() *mem.Object
	// checkParam checks the wrapper against the type of the kernel parameter p.
	checkParam(p *signature.Param) error
}

var (
	errUncheckedNil = errors.New("got Unchecked(nil); pass untyped nil for the NULL pointer")
	errNilWrapper   = fmt.Errorf("got a nil wrapper; pass untyped nil for the NULL pointer (%w, %w)", clerr.ErrArgument, clerr.ErrDestroyed)
)

// convertObject is the [launch.Converter] of all kernels. For Skip, a.Form stays Unset.
func convertObject(k *launch.Kernel, a *launch.Argument, p *signature.Param, value any) (isObject bool, err error) {
	switch v := value.(type) {
	case nil:
		if a.Form = launch.ByHandle; p.Class != signature.Pointer && p.Class != signature.Unknown {
			err = p.NewMismatchError("nil")
		}
	case Arg:
		err = convertArg(k, a, p, &v)
	case objectArgument:
		if err = convertWrapper(k, a, p, v); err == nil {
			err = v.checkParam(p)
		}
	case Span:
		err = errors.New("got a View, expected a buffer; create a sub-buffer with NewSubBuffer")
	default:
		return false, nil
	}
	return true, err
}

func convertWrapper(k *launch.Kernel, a *launch.Argument, p *signature.Param, w objectArgument) error {
	entry := w.tableEntry()
	if entry == nil && p.Class == signature.Pointer {
		return errNilWrapper
	}
	return nameInvalidWrapper(w, a.SetObject(k, p, entry, w.memObject()))
}

func convertArg(k *launch.Kernel, a *launch.Argument, p *signature.Param, s *Arg) error {
	switch {
	case s.err != nil || s.skip:
		return s.err
	case s.unchecked != nil:
		if err := convertWrapper(k, a, p, s.unchecked); err != nil {
			return err
		}
		if _, isBuffer := s.unchecked.(Span); isBuffer && p.Class == signature.Pointer {
			return nil
		}
		return s.unchecked.checkParam(p)
	case s.element == nil:
		return errors.New("got a zero Arg; use Local, Unchecked or Skip")
	case p.Class != signature.LocalPointer && p.Class != signature.Unknown:
		return p.NewMismatchError("local memory")
	case s.length < 0 || s.length > math.MaxInt32/s.element.Size:
		return fmt.Errorf("got local memory of %d elements, expected 0 to %d", s.length, math.MaxInt32/s.element.Size)
	}
	// Drivers reject a size of 0.
	a.Form, a.LocalSize = launch.LocalMemory, max(s.length, 1)*s.element.Size
	return p.Accepts(s.element)
}

// SetArg binds value to the parameter at the zero-based index, for launches that pass [Skip] or no
// arguments. It returns ErrArgument if index is out of range or value does not match the parameter.
// A bound buffer is not kept alive.
func (k *Kernel) SetArg(index int, value any) error {
	return k.wrapError("set an argument of", k.bindArguments(index, []any{value}))
}

// SetArgs is SetArg for the first len(values) parameters. After an error, it has bound none.
func (k *Kernel) SetArgs(values ...any) error {
	return k.wrapError("set the arguments of", k.bindArguments(0, values))
}

func (k *Kernel) bindArguments(first int, values []any) error {
	if err := useWrapper(k); err != nil {
		return err
	}
	defer k.entry.Unpin()
	return k.launcher.BindArguments(first, values)
}
