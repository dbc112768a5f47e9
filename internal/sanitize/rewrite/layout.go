package rewrite

import (
	"fmt"
	"strings"
)

// The flags of an access. The first three coincide with the object flags that take the
// access off the fast path.
const (
	AccessReads    = 1 << iota // the access reads
	AccessWrites               // the access writes
	accessTracked              // it counts for races and footprints
	AccessAtomic               // it reads and writes atomically
	accessHasValue             // a write passes the first 16 bytes that it stores
	// SiteShift is the position of the index in [Program.Sites], above the flags.
	SiteShift = iota
)

// The flags of an object, which is a buffer or a variable.
const (
	ObjectUnreadable = 1 << iota
	ObjectUnwritable
	ObjectTracked // it has a footprint or, in local memory, a shadow
	objectSampled // only some work-groups have a shadow
	objectGlobal
	objectConstant
	objectLocal
	// ObjectIDShift is the position of the object's ID, above the flags.
	ObjectIDShift = iota
)

// An object's ID is the index of a kernel's parameter, NullID, or FirstVariableID plus
// an index in [Program.Variables].
const (
	NullID          = 1 << 12
	FirstVariableID = NullID + 1
)

// The scratch buffer of a launch is an array of 32-bit words that starts as zeros: the
// counters, the log, the log's length, the footprints, and the shadows of local memory.
const (
	// CounterWords is the size of a counter: the low and high words of a count of faults,
	// and the complement of the lowest work-item so far. Site i has counter 2i for
	// invalid accesses, and 2i+1 for races.
	CounterWords = 3
	// LogCapacity is the number of records in the log. A fault adds one only if its
	// work-item is the lowest so far. The last quarter is kept for each counter's first.
	LogCapacity = 512
	// RecordWords is the size of a [Record].
	RecordWords = 12
	// ShadowWords is the size of the shadow of one unit of local memory.
	ShadowWords = 8
)

// Record is an entry of the log, in the device's byte order.
type Record struct {
	Counter, Access, Object uint32 // Access and Object include their flags
	ElementSize             uint32 // of a variable, in bytes
	OtherAccess, Bytes      uint32 // OtherAccess is that of a race, or below 2 if it is unknown
	WorkItem, _             uint32 // the low bits of the linear global ID
	Offset                  int64  // of the access in the object, in bytes
	Size                    uint64 // of the object, in bytes
}

// LogOffset returns the index of the log in the scratch buffer.
func (p *Program) LogOffset() int { return 2 * len(p.Sites) * CounterWords }

// LogLengthOffset returns the index of the log's length in the scratch buffer.
// What follows it is aligned to 32 words.
func (p *Program) LogLengthOffset() int { return (p.LogOffset() + LogCapacity*RecordWords) | 31 }

// formatConstants returns the macros that pass this file's constants to runtime.cl.
func (r *rewriter) formatConstants() string {
	var text strings.Builder
	define := func(name string, value int) { fmt.Fprintf(&text, "#define CCL_%s %d\n", name, value) }
	define("READS", AccessReads)
	define("WRITES", AccessWrites)
	define("TRACKED", accessTracked)
	define("ATOMIC", AccessAtomic)
	define("HAS_VALUE", accessHasValue)
	define("SITE_SHIFT", SiteShift)
	define("SAMPLED", objectSampled)
	define("IN_GLOBAL", objectGlobal)
	define("IN_CONSTANT", objectConstant)
	define("IN_LOCAL", objectLocal)
	define("ID_SHIFT", ObjectIDShift)
	define("NULL_ID", NullID)
	define("COUNTER_WORDS", CounterWords)
	define("LOG_CAPACITY", LogCapacity)
	define("RECORD_WORDS", RecordWords)
	define("SHADOW_WORDS", ShadowWords)
	define("LOG_OFFSET", r.program.LogOffset())
	define("LOG_LENGTH_OFFSET", r.program.LogLengthOffset())
	define("GLOBAL_UNIT", r.program.GlobalUnit)
	define("LOCAL_UNIT", r.program.LocalUnit)
	if r.usesLookup {
		define("TABLE_LENGTH", max(r.maxObjectCount, 1))
	}
	if r.usesGenericPointers {
		define("GENERIC_POINTERS", 1)
	}
	return text.String() + "#define CCL_THREAD " + r.threadExpression + "\n"
}
