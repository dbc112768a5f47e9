package ccl

import (
	"errors"
	"fmt"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/mem"
	"github.com/goccl/goccl/internal/registry"
)

// NewBufferFromHandle returns the wrapper of handle, a cl_mem. It returns ErrArgument unless that
// is a buffer whose size is a multiple of T's. A handle's wrapper has one element type; use
// [NewBufferAs] for another. See [NewContextFromHandle].
func NewBufferFromHandle[T any](handle uintptr) (*Buffer[T], error) {
	return adoptContextChild("buffer", cl.Mems, handle, cl.MemContext, func(ctx *Context) (*Buffer[T], error) {
		properties, err := queryMemInfo(handle)
		if err != nil {
			return nil, err
		}
		if properties.memType != cl.MemObjectBuffer {
			return nil, fmt.Errorf("handle is an image or a pipe, expected a buffer (%w)", clerr.ErrArgument)
		}
		b := new(Buffer[T])
		if b.length, err = countElements[T](properties.size); err != nil {
			return nil, err
		}
		b.element, _ = describeElement[T]() // countElements has checked it
		b.mem.Init(&ctx.mem, properties.size, b.element.Size, 0)
		return b, adoptObject(&b.mem, properties, b.newSpec(handle))
	})
}

// NewImageFromHandle returns the wrapper of handle, a cl_mem. It returns ErrArgument unless that is
// an image whose format matches T, as for [NewImage]. See [NewContextFromHandle].
func NewImageFromHandle[T any](handle uintptr) (*Image[T], error) {
	return adoptContextChild("image", cl.Mems, handle, cl.MemContext, func(ctx *Context) (*Image[T], error) {
		properties, err := queryMemInfo(handle)
		if err != nil {
			return nil, err
		}
		kind := ImageKind(properties.memType)
		if kind.validate() != nil {
			return nil, fmt.Errorf("handle is a buffer or a pipe, expected an image (%w)", clerr.ErrArgument)
		}
		info, axes := cl.ImageInfo(handle), imageKinds[kind].axes
		format, err := cl.QueryValue[cl.Format](info, cl.ImageFormat)
		size := make([]int, len(axes))
		for i, a := range axes {
			err = errors.Join(err, queryInt[uintptr](&size[i], info, a.sizeParam))
		}
		if err != nil {
			return nil, err
		}
		img, err := newUnallocatedImage[T](ctx, fromCLFormat(format), kind.Of(size...), nil)
		if err == nil {
			err = img.format.checkPixelSize(handle)
		}
		if err != nil {
			return nil, err
		}
		if kind == Image1DBuffer {
			buffer, err := cl.QueryValue[cl.Handle](info, cl.ImageBuffer)
			if err != nil {
				return nil, err
			}
			img.mem.BackingBuffer = buffer
			properties.parent, properties.origin = int(buffer), 0
		}
		return img, adoptObject(&img.mem, properties, img.newSpec(handle))
	})
}

// memInfo is the result of clGetMemObjectInfo.
type memInfo struct {
	memType, size, flags        int
	parent, origin, hostAddress int
}

func queryMemInfo(h cl.Handle) (properties memInfo, err error) {
	info := cl.Mems.Info(h)
	err = errors.Join(
		queryInt[uint32](&properties.memType, info, cl.MemType),
		queryInt[uintptr](&properties.size, info, cl.MemSize),
		queryInt[uint64](&properties.flags, info, cl.MemFlags),
		queryInt[uintptr](&properties.parent, info, cl.MemAssociatedMemobject),
		queryInt[uintptr](&properties.origin, info, cl.MemOffset),
		queryInt[uintptr](&properties.hostAddress, info, cl.MemHostPtr),
	)
	return properties, err
}

// adoptObject initializes m from properties, and registers it. If m is a sub-buffer whose parent
// has a wrapper, it holds that parent.
func adoptObject(m *mem.Object, properties memInfo, spec registry.Spec) error {
	m.Flags = uint64(MemFlag(properties.flags) & (kernelAccess | hostAccess | AllocHostPtr))
	if properties.flags&cl.MemUseHostPtr != 0 {
		m.Address = uintptr(properties.hostAddress)
	}
	var parent Mem
	if e := registry.Lookup(cl.Handle(properties.parent)); e != nil && e.Use() == nil {
		defer e.Unpin()
		parent, _ = e.Wrapper().(Mem)
	}
	if parent != nil {
		m.SetParent(parent.memObject(), properties.origin)
		spec = parent.memObject().AliasSpec(spec)
	} else {
		m.SetImportedParent(cl.Handle(properties.parent), properties.origin)
	}
	return retainAndRegister(cl.Mems, &m.Entry, spec)
}
