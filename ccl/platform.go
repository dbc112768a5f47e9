package ccl

import (
	"errors"
	"slices"
	"strings"

	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/registry"
	"github.com/goccl/goccl/internal/sched"
	"github.com/goccl/goccl/internal/version"
)

// Platform is one installed OpenCL driver (cl_platform_id). It lives as long as the process, and
// ignores Ref and Destroy.
//
//ccl:wrapper entry
type Platform struct {
	entry registry.Entry
	platformInfo
}

type platformInfo struct {
	name, vendor, versionText string
	version                   version.Number
	devices                   []*Device
}

var platformClass = &registry.Class{Name: "platform"}

// queryPlatform queries a platform, without registering it.
func queryPlatform(h cl.Handle) (*Platform, error) {
	p, info := new(Platform), cl.PlatformInfo(h)
	err := errors.Join(
		queryText(&p.name, info, cl.PlatformName),
		queryText(&p.vendor, info, cl.PlatformVendor),
		queryText(&p.versionText, info, cl.PlatformVersion),
	)
	p.version = version.Parse(p.versionText)
	return p, err
}

// isIdle reports whether all commands on p are known to have completed.
func (p *Platform) isIdle() bool {
	return !slices.ContainsFunc(registry.Scopes(), func(s *registry.Scope) bool {
		c := s.Root.Wrapper().(*Context)
		return c.devices[0].platform == p && slices.ContainsFunc(c.sched.Queues(), func(q *sched.Queue) bool { return !q.IsIdle() })
	})
}

func queryText(dst *string, s cl.Source, param uint32) error {
	text, err := cl.QueryString(s, param)
	*dst = strings.TrimSpace(text)
	return err
}

func (p *Platform) cachedInfo() *platformInfo {
	if p == nil {
		return new(platformInfo)
	}
	return &p.platformInfo
}

// Name returns the platform's name.
func (p *Platform) Name() string { return p.cachedInfo().name }

// Vendor returns the name of the platform's vendor.
func (p *Platform) Vendor() string { return p.cachedInfo().vendor }

// Version returns the platform's version string, such as "OpenCL 3.0 CUDA 13.0".
func (p *Platform) Version() string { return p.cachedInfo().versionText }

// Devices returns the platform's devices in the driver's order, regardless of CCL_DEVICE.
func (p *Platform) Devices() []*Device { return append([]*Device(nil), p.cachedInfo().devices...) }
