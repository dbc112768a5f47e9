package ccl

import (
	"fmt"
	"regexp"
	"strings"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/memview"
	"github.com/goccl/goccl/internal/registry"
)

// wrapper is a type with an entry in the global table of package registry, which counts its
// references (the user's), holds (the library's) and pins. internal/gen/wrappers generates
// tableEntry, Ref, Destroy and the other common methods.
//
// A wrapper with no references and no holds is freed, and rejects new calls. Its handle is released
// once it has no pins either. A call pins each wrapper that it accesses, from Entry.Use to
// Entry.Unpin; comments call such a wrapper "in use".
type wrapper interface {
	fmt.Stringer
	tableEntry() *registry.Entry // nil for a nil wrapper
}

// disposer is a wrapper that can be freed. The registry calls dispose after the last pin has ended.
// dispose releases the OpenCL object, immediately or through the context's reclaim.Queue, and then
// calls the entry's FinishDisposal.
type disposer interface{ dispose() }

func disposeWrapper(e *registry.Entry) { e.Wrapper().(disposer).dispose() }

// useWrapper is [registry.Entry.Use], with an error that names the kind of w.
func useWrapper(w wrapper) error { return nameInvalidWrapper(w, w.tableEntry().Use()) }

// nameInvalidWrapper replaces err, the result of a use of w, if w is nil or zero. Such a
// wrapper has no registered entry, so only its Go type says which parameter is invalid.
func nameInvalidWrapper(w wrapper, err error) error {
	switch {
	case err == nil || isRegistered(w):
		return err
	case memview.IsNil(w):
		return fmt.Errorf("%s is nil (%w)", formatWrapperType(w), clerr.ErrDestroyed)
	}
	return fmt.Errorf("%s is a zero value; create it with a New function (%w)", formatWrapperType(w), clerr.ErrDestroyed)
}

func isRegistered(w wrapper) bool {
	entry := w.tableEntry()
	return entry != nil && entry.Class() != nil
}

var wordBoundary = regexp.MustCompile(`([a-z])([A-Z])`)

// formatWrapperType returns "queue pool" for a *QueuePool[T], and so on.
func formatWrapperType(w wrapper) string {
	_, name, _ := strings.Cut(fmt.Sprintf("%T", w), ".")
	name, _, _ = strings.Cut(name, "[")
	return strings.ToLower(wordBoundary.ReplaceAllString(name, "$1 $2"))
}

// wrapError prefixes err, if there is one, with the operation and its object.
func wrapError(operation string, object fmt.Stringer, err error) error {
	if err == nil {
		return nil
	}
	if w, isWrapper := object.(wrapper); isWrapper && !isRegistered(w) {
		return fmt.Errorf("%s %s: %w", operation, formatWrapperType(w), err)
	}
	return fmt.Errorf("%s %s: %w", operation, object, err)
}

// withWrapper runs call with w in use, and prefixes any error with operation and w.
func withWrapper[T any](operation string, w wrapper, call func() (T, error)) (T, error) {
	var result T
	err := useWrapper(w)
	if err == nil {
		defer w.tableEntry().Unpin()
		result, err = call()
	}
	return result, wrapError(operation, w, err)
}
