package registry

import "fmt"

// EntryOf returns the entry of a wrapper of package ccl, or nil for a nil wrapper. Package ccl
// assigns it, so that it need not export an accessor for the packages that import it.
var EntryOf func(wrapper fmt.Stringer) *Entry
