package launch

import (
	"fmt"
	"slices"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/command"
	"github.com/goccl/goccl/internal/mem"
	"github.com/goccl/goccl/internal/memview"
	"github.com/goccl/goccl/internal/registry"
	"github.com/goccl/goccl/internal/signature"
)

// Form is how an argument is passed to clSetKernelArg.
type Form uint8

// The argument forms.
const (
	Unset Form = iota
	ByValue
	ByHandle
	LocalMemory
	rejected // by the driver, which may or may not have kept the previous argument
)

// Argument is a checked and converted value for one parameter.
type Argument struct {
	Form      Form
	Entry     *registry.Entry // nil with ByHandle is the NULL pointer
	Memory    *mem.Object     // if Entry belongs to a buffer or an image
	LocalSize int             // in bytes
	value     []byte
}

// setOn sets a as the argument at index of a driver kernel.
func (a *Argument) setOn(driver *cl.Arguments, index int) error {
	switch {
	case a.Form == ByValue:
		return driver.Set(index, a.value)
	case a.Form == LocalMemory:
		return driver.SetLocal(index, a.LocalSize)
	case a.Entry == nil:
		return driver.SetHandle(index, 0)
	}
	return driver.SetHandle(index, a.Entry.RawHandle())
}

// A Converter checks value against p and stores the result in a, which starts as Unset.
// It reports false for a plain value, which it ignores. value may point into the
// caller's stack: see [memview.NoEscape].
type Converter func(k *Kernel, a *Argument, p *signature.Param, value any) (isObject bool, err error)

// SetObject sets a to the wrapper of entry, after checking it against k and p. memory is nil for a
// sampler.
func (a *Argument) SetObject(k *Kernel, p *signature.Param, entry *registry.Entry, memory *mem.Object) error {
	switch {
	case !entry.IsAlive():
		return entry.Use()
	case entry.Scope() != k.Entry.Scope():
		return entry.NewContextMismatchError()
	case memory != nil && memory.Address != 0 && memory.Address%uintptr(p.Alignment()) != 0: // PoCL crashes on a misaligned vector
		return fmt.Errorf("the host storage of %s is not aligned to %d bytes; allocate it with ccl.AlignedSlice", entry, p.Alignment())
	}
	a.Form, a.Entry, a.Memory = ByHandle, entry, memory
	return nil
}

// convert checks value against p and stores the result in a, whose memory it reuses.
func (k *Kernel) convert(a *Argument, p *signature.Param, value any) error {
	a.Form, a.Entry, a.Memory, a.LocalSize, a.value = Unset, nil, nil, 0, a.value[:0]
	isObject, err := k.ConvertObject(k, a, p, memview.NoEscape(value))
	if !isObject {
		a.Form = ByValue
		a.value, err = p.Encode(a.value, value)
	}
	return err
}

// declaredAccessMode returns the access to memory that the declaration of p allows.
func declaredAccessMode(p *signature.Param) command.AccessMode {
	switch {
	case p.Const || p.Address == "constant" || p.Access == "read_only":
		return command.Read
	case p.Access == "write_only":
		return command.Write
	}
	return command.Read | command.Write
}

// BindArguments binds values to the parameters from index first on, for launches that pass none.
// After an error, it has bound none. The caller has k in use.
func (k *Kernel) BindArguments(first int, values []any) error {
	switch {
	case first == 0 && len(values) > len(k.Params):
		return k.newArgumentCountError(len(values))
	case first < 0 || first > len(k.Params)-len(values):
		return fmt.Errorf("index %d is out of range for the %d parameters %s (%w)", first, len(k.Params), k.FormatParams(), clerr.InvalidArgIndex)
	}
	k.bindMu.Lock()
	defer k.bindMu.Unlock()
	bound := make([]Argument, len(k.Params))
	if old := k.bound.Load(); old != nil {
		bound = slices.Clone(*old)
	}
	for i, value := range values {
		var a Argument
		if err := k.convert(&a, &k.Params[first+i], value); err != nil {
			return k.wrapArgumentError(first+i, err)
		}
		if a.Form != Unset {
			bound[first+i] = a
		}
	}
	k.bound.Store(&bound)
	return nil
}
