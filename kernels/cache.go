package kernels

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/goccl/goccl/ccl"
	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/registry"
)

// maxPrograms is the capacity of a context's cache, which evicts the least recently used program.
var maxPrograms = 128

// A programCache holds the programs that a context owns.
type programCache struct {
	mu       sync.Mutex // guards the rest, and each program's users and lastUse
	programs map[programKey]*program
	clock    uint64
}

type programKey struct {
	spec
	target
}

type program struct {
	spec
	key     programKey
	users   int // calls in progress; a program with any is not evicted
	lastUse uint64

	once sync.Once // sets the rest
	shape
	compiled *ccl.Program
	entry    *registry.Entry
	err      error
}

func newProgram(key programKey) *program {
	return &program{spec: key.spec, key: key, shape: key.chooseShape(key.spec)}
}

// acquire returns a built program, for the caller to release. Goroutines that
// ask for the same one share its build, and others do not wait for it.
func (c *programCache) acquire(ctx *ccl.Context, key programKey) (*program, error) {
	c.mu.Lock()
	p := c.programs[key]
	if p == nil {
		if c.programs == nil {
			c.programs = map[programKey]*program{}
		}
		p = newProgram(key)
		c.programs[key] = p
	}
	c.clock++
	p.users, p.lastUse = p.users+1, c.clock
	c.mu.Unlock()

	p.once.Do(func() {
		p.err = p.build(ctx)
		if buildErr, ok := errors.AsType[*clerr.BuildError](p.err); ok {
			p.err = fmt.Errorf("%s%s: %w", p.describeUserText(), p.describeMissingInput(buildErr.Log), p.err)
		}
		for _, old := range c.evict(p) {
			registry.EntryOf(ctx).RemoveChild(old.entry)
		}
	})
	return p, p.err
}

func (c *programCache) release(programs []*program) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, p := range programs {
		p.users--
	}
}

// evict is called after a build. It removes built if that failed, and otherwise
// removes and returns the idle programs above maxPrograms.
func (c *programCache) evict(built *program) []*program {
	c.mu.Lock()
	defer c.mu.Unlock()
	if built.err != nil {
		delete(c.programs, built.key)
		return nil
	}
	idle := slices.DeleteFunc(slices.Collect(maps.Values(c.programs)), func(p *program) bool { return p.users > 0 })
	slices.SortFunc(idle, func(a, b *program) int { return cmp.Compare(a.lastUse, b.lastUse) })
	idle = idle[:min(len(idle), max(0, len(c.programs)-maxPrograms))]
	for _, p := range idle {
		delete(c.programs, p.key)
	}
	return idle
}
