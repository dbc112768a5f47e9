package ccl

import (
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/signature"
)

// Param describes a kernel's parameter. It is zero if the program has no signatures.
type Param struct {
	Name     string
	TypeName string // without qualifiers, such as "float4*" or "real"
	Address  string // of a pointer: "global", "constant" or "local"
	Access   string // of an image: "read_only", "write_only" or "read_write"

	Const, Restrict, Volatile bool // of a pointer

	// Size is that of the value, or of what a pointer points to, in bytes; 0 if unknown.
	Size int
}

// String returns the declaration, such as "global const float4* xs", or "?".
func (p Param) String() string {
	return signature.Param{
		Name: p.Name, TypeName: p.TypeName, Address: p.Address, Access: p.Access,
		Const: p.Const, Restrict: p.Restrict, Volatile: p.Volatile,
	}.String()
}

// NumArgs returns the number of the kernel's parameters.
func (k *Kernel) NumArgs() int {
	if k == nil {
		return 0
	}
	return len(k.launcher.Params)
}

// Params describes the kernel's parameters.
func (k *Kernel) Params() []Param {
	params := make([]Param, k.NumArgs())
	for i := range params {
		p := &k.launcher.Params[i]
		params[i] = Param{p.Name, p.TypeName, p.Address, p.Access, p.Const, p.Restrict, p.Volatile, p.Type.Size}
	}
	return params
}

// Signature returns the name and parameters, such as "scale(global float* x, float by)".
func (k *Kernel) Signature() string {
	if k == nil {
		return ""
	}
	return k.functionName + k.launcher.FormatParams()
}

// WorkGroupInfo is a kernel's limits and memory use on one device (clGetKernelWorkGroupInfo).
type WorkGroupInfo struct {
	MaxSize           int   // in work-items per work-group
	PreferredMultiple int   // of the work-group size
	RequiredSize      []int // the three numbers of reqd_work_group_size, or nil
	LocalMemSize      int   // bytes for each work-group, without Local arguments
	PrivateMemSize    int   // bytes for each work-item
}

// WorkGroupInfo returns the kernel's limits and memory use on d, or InvalidDevice if d is not in
// its context.
func (k *Kernel) WorkGroupInfo(d *Device) (WorkGroupInfo, error) {
	return withWrapper("get the work-group info of", k, func() (WorkGroupInfo, error) {
		index, err := k.program.ctx.findDeviceIndex(d)
		if err != nil {
			return WorkGroupInfo{}, err
		}
		l := k.launcher.Limits[index]
		info := WorkGroupInfo{MaxSize: l.MaxGroupSize, PreferredMultiple: l.PreferredMultiple, LocalMemSize: l.LocalBytes}
		if l.Required[0] != 0 {
			info.RequiredSize = l.Required[:]
		}
		err = queryInt[uint64](&info.PrivateMemSize, cl.WorkGroupInfo(k.entry.RawHandle(), d.entry.RawHandle()), cl.KernelPrivateMemSize)
		return info, err
	})
}
