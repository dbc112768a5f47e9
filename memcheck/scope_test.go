package memcheck_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/ccl/prof"
	"github.com/goccl/goccl/internal/cltest"
	"github.com/goccl/goccl/memcheck"
)

// bufferSet is a user's type that owns wrappers through unexported fields.
type bufferSet struct {
	self    *bufferSet
	first   *ccl.Buffer[byte]
	buffers []*ccl.Buffer[byte]
}

func (s *bufferSet) Destroy() {
	s.first.Destroy()
	s.buffers[0].Destroy()
}

// newFilledScope returns a scope with a member of each kind, and the location of its NewScope.
func newFilledScope(ctx *ccl.Context) (scope *ccl.Scope, location string) {
	location = locateNextLine()
	scope = ccl.NewScope()
	q := scope.Add(ccl.NewQueue(ctx, ccl.Profiling()))
	inner := scope.Add(ccl.NewScope(), nil)
	x := inner.Add(ccl.NewBuffer[float32](ctx, 4))
	scope.Add(x.Ref(), nil)
	scope.Add(must(q.EnqueueMarker()).Ref(), nil)
	scope.Add(ccl.NewPool(q))
	scope.Add(x.Map(q, ccl.MapRead))
	scope.Check(scope.Add(prof.New(), nil).AddQueue("main", q))
	set := &bufferSet{first: must(ccl.NewBuffer[byte](ctx, 1)), buffers: []*ccl.Buffer[byte]{must(ccl.NewBuffer[byte](ctx, 1))}}
	set.self = set
	scope.Add(set, nil)
	check(scope.Err())
	return scope, location
}

func TestLeakedScopeIsReportedOnceAtItsLine(t *testing.T) {
	ctx := cltest.NewUncheckedContext(t)
	before := memcheck.IgnoreCurrent()
	scope, location := newFilledScope(ctx)
	defer scope.Destroy()
	assert.Equal(t, []string{location + ": leaked scope"}, listHeadlines(getProcessReport(before)))
}

func TestLeakedScopeFailsItsOwnTestAndIsFreed(t *testing.T) {
	cltest.Serial(t)
	var scope *ccl.Scope
	var location string
	report := getContextReport(t, func(ctx *ccl.Context) { scope, location = newFilledScope(ctx) })
	assert.Equal(t, []string{location + ": leaked scope"}, listHeadlines(report))
	assert.Zero(t, scope.RefCount())
}

//cclvet:ignore tests a leak
func TestLeakedScopeDoesNotMaskOtherLeaks(t *testing.T) {
	t.Parallel()
	report := getContextReport(t, func(ctx *ccl.Context) {
		scope := ccl.NewScope()
		scope.Add(ccl.NewQueue(ctx)).Ref()
		scope.Detach(scope.Add(ccl.NewBuffer[byte](ctx, 1)))
	})
	assert.Len(t, listHeadlines(report), 3)
	for _, expected := range []string{"leaked scope", "leaked queue", "leaked buffer"} {
		assert.Contains(t, report, expected)
	}
}

//cclvet:ignore tests an extra release and use after release
func TestMisuseOfAMemberNamesTheLineOfTheScopesDestroy(t *testing.T) {
	t.Parallel()
	var memberLocation, scopeLocation string
	report := getContextReport(t, func(ctx *ccl.Context) {
		scope := ccl.NewScope()
		q, x := scope.Add(ccl.NewQueue(ctx)), scope.Add(ccl.NewBuffer[byte](ctx, 1))
		memberLocation = locateNextLine()
		x.Destroy()
		scopeLocation = locateNextLine()
		scope.Destroy()
		assert.ErrorContains(t, q.Finish(), "destroyed at "+scopeLocation+" ")
	})
	assert.Contains(t, report, scopeLocation+": extra Destroy of buffer")
	assert.Contains(t, report, "already destroyed at "+memberLocation)
}
