package ccl

import (
	"errors"
	"fmt"
	"slices"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/mem"
	"github.com/goccl/goccl/internal/reclaim"
	"github.com/goccl/goccl/internal/registry"
	"github.com/goccl/goccl/internal/signature"
)

// Sampler is a cl_sampler: the kernel argument that controls how read_image… addresses and filters
// pixels.
//
//ccl:wrapper entry
type Sampler struct {
	entry    registry.Entry
	ctx      *Context
	sampling Sampling
}

// Sampling is the properties of a sampler. The zero value has unnormalized coordinates, nearest
// filtering and EdgeClamp.
type Sampling struct {
	Normalized bool // coordinates range from 0 to 1
	Linear     bool // read_imagef interpolates between pixels
	Edge       Edge
}

// Edge is a sampler's addressing mode (cl_addressing_mode): the result for coordinates outside the
// image.
type Edge int

// The addressing modes. EdgeRepeat and EdgeMirror require normalized coordinates.
const (
	EdgeClamp  Edge = iota // CL_ADDRESS_CLAMP_TO_EDGE: the nearest pixel of the image
	EdgeBorder             // CL_ADDRESS_CLAMP: zero; opaque if the format has no alpha
	EdgeRepeat             // CL_ADDRESS_REPEAT
	EdgeMirror             // CL_ADDRESS_MIRRORED_REPEAT
	EdgeNone               // CL_ADDRESS_NONE: undefined
)

var addressingModes = []uint32{
	EdgeClamp: cl.AddressClampToEdge, EdgeBorder: cl.AddressClamp, EdgeRepeat: cl.AddressRepeat,
	EdgeMirror: cl.AddressMirroredRepeat, EdgeNone: cl.AddressNone,
}

var samplerClass = &registry.Class{Name: "sampler", Dispose: disposeWrapper}

// NewSampler creates a sampler in ctx. It returns InvalidValue if sampling is invalid, and
// ErrNotSupported if no device supports images.
func NewSampler(ctx *Context, sampling Sampling) (*Sampler, error) {
	return createInContext("sampler", ctx, func() (*Sampler, error) {
		switch edge := sampling.Edge; {
		case edge < EdgeClamp || edge > EdgeNone:
			return nil, fmt.Errorf("invalid addressing mode %d, expected an Edge from %d to %d (%w)", edge, EdgeClamp, EdgeNone, clerr.InvalidValue)
		case (edge == EdgeRepeat || edge == EdgeMirror) && !sampling.Normalized:
			// Drivers accept this, and the specification leaves the pixels undefined.
			return nil, fmt.Errorf("EdgeRepeat and EdgeMirror require Normalized coordinates (%w)", clerr.InvalidValue)
		}
		if err := ctx.requireImageSupport(); err != nil {
			return nil, err
		}
		filter := uint32(cl.FilterNearest)
		if sampling.Linear {
			filter = cl.FilterLinear
		}
		h, err := cl.CreateSampler(ctx.entry.RawHandle(), sampling.Normalized, addressingModes[sampling.Edge], filter)
		if err != nil {
			return nil, err
		}
		s := &Sampler{ctx: ctx, sampling: sampling}
		return s, s.entry.Register(ctx.newSpec(samplerClass, s, h))
	})
}

// NewSamplerFromHandle returns the wrapper of handle, a cl_sampler. See [NewContextFromHandle].
func NewSamplerFromHandle(handle uintptr) (*Sampler, error) {
	return adoptContextChild("sampler", cl.Samplers, handle, cl.SamplerContext, func(ctx *Context) (*Sampler, error) {
		var normalized, addressing, filter int
		info := cl.Samplers.Info(handle)
		if err := errors.Join(
			queryInt[uint32](&normalized, info, cl.SamplerNormalizedCoords),
			queryInt[uint32](&addressing, info, cl.SamplerAddressingMode),
			queryInt[uint32](&filter, info, cl.SamplerFilterMode),
		); err != nil {
			return nil, err
		}
		edge := Edge(slices.Index(addressingModes, uint32(addressing)))
		s := &Sampler{ctx: ctx, sampling: Sampling{normalized != 0, filter == cl.FilterLinear, edge}}
		return s, retainAndRegister(cl.Samplers, &s.entry, ctx.newSpec(samplerClass, s, handle))
	})
}

// dispose defers the release until submitted commands have completed, since PoCL 3.1 frees a
// sampler that a launch still uses.
func (s *Sampler) dispose() {
	s.ctx.reclaim.Add(reclaim.Condition{Events: s.ctx.sched.SubmittedEvents()}, func() { s.entry.FinishDisposal(cl.Samplers.Release(s.entry.RawHandle())) })
}

func (*Sampler) memObject() *mem.Object { return nil }

func (s *Sampler) checkParam(p *signature.Param) error {
	if !p.AcceptsSampler() {
		return p.NewMismatchError("a sampler")
	}
	return nil
}

// Context returns the sampler's context, borrowed.
func (s *Sampler) Context() *Context {
	if s == nil {
		return nil
	}
	return s.ctx
}

// Sampling returns the sampler's properties.
func (s *Sampler) Sampling() Sampling {
	if s == nil {
		return Sampling{}
	}
	return s.sampling
}
