package main

import (
	"strings"
	"testing"

	"github.com/goccl/goccl/ccl"
	"github.com/goccl/goccl/memcheck"
)

func TestMain(m *testing.M) { memcheck.VerifyTestMain(m) }

func TestProductEqualsThatOfGo(t *testing.T) {
	if err := runExample(); err != nil {
		t.Fatal(err)
	}
}

func TestShortBufferIsAnError(t *testing.T) {
	scope := ccl.NewScope()
	defer scope.Destroy()
	defer clearProgramCache()
	ctx := scope.Add(ccl.NewContext())
	q, short := scope.Add(ccl.NewQueue(ctx)), scope.Add(ccl.NewBufferFrom(ctx, []float32{1}))
	if err := scope.Err(); err != nil {
		t.Fatal(err)
	}
	const expected = "status -1011" // CLBlastInsufficientMemoryA
	if err := enqueueProduct(q, 2, 2, 2, short, short, short); err == nil || !strings.Contains(err.Error(), expected) {
		t.Fatalf("the error is %v, expected %s", err, expected)
	}
}
