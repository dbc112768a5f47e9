package registry

import "sync"

// FaultKind classifies a misuse that cannot be returned as an error, such as one in Destroy.
type FaultKind int

// The kinds of fault.
const (
	ExtraDestroy      FaultKind = iota
	RefAfterFree                // a Ref on a freed entry
	ReleaseFailed               // the driver returned an error from a release
	NeverCompleted              // a user event that was destroyed before it completed
	OutOfBounds                 // a kernel wrote to a red zone
	RedZoneReadFailed           // reading the red zones failed
	Violation                   // found by one of memcheck's checkers, which describes it
)

// Fault is a recorded misuse, with the number of its occurrences.
type Fault struct {
	ID       uint64 // from the same sequence as the IDs of entries
	Count    int
	Kind     FaultKind
	Object   Object // at the first occurrence
	Detail   string
	At       Stack
	Launches []LaunchSite // for OutOfBounds: the launches that may have caused it
	Finding  Finding      // for Violation
}

// Finding is a checker's description of a fault. Findings that differ only in Detail
// and Example are one fault.
type Finding struct {
	Problem string // precedes the object's name: "read out of bounds of buffer"
	At      Stack  // of the command
	// Site locates the access in a kernel, or describes the other command of a pair.
	Site string
	// OtherAt, if not empty, is the stack of that other command.
	OtherAt Stack
	// Detail ends the report's first line, and Example is its last line. Both are of
	// the first occurrence, and may be empty.
	Detail, Example string
}

// LaunchSite is the call site of a kernel launch.
type LaunchSite struct {
	Kernel string
	At     Stack
}

// faultKey identifies the occurrences of one fault.
type faultKey struct {
	kind                   FaultKind
	object, detail         string
	at, created, destroyed Stack
	finding                Finding
}

func (f *Fault) key() faultKey {
	finding := f.Finding
	finding.Detail, finding.Example = "", ""
	return faultKey{f.Kind, f.Object.Kind, f.Detail, f.At, f.Object.Created, f.Object.Destroyed, finding}
}

// MaxFaults limits the distinct faults in a log; the oldest is evicted.
const MaxFaults = 1000

type faultLog struct {
	mu         sync.Mutex
	latest     []*Fault
	byKey      map[faultKey]*Fault
	totalCount int
}

var processFaults faultLog

// Report records a fault of e, with the caller's stack.
func (e *Entry) Report(kind FaultKind, detail string) {
	e.recordFault(Fault{Kind: kind, Detail: detail, At: CaptureStack()})
}

// ReportOverrun records that one of the launches wrote outside e.
func (e *Entry) ReportOverrun(detail string, launches []LaunchSite) {
	e.recordFault(Fault{Kind: OutOfBounds, Detail: detail, At: launches[len(launches)-1].At, Launches: launches})
}

// ReportViolation records count occurrences of a finding about e, which may be freed.
func (e *Entry) ReportViolation(finding Finding, count int) {
	e.recordFault(Fault{Kind: Violation, Count: count, Finding: finding})
}

func (e *Entry) recordFault(f Fault) {
	f.Object, f.Count = e.Snapshot(), max(f.Count, 1)
	log := &processFaults
	if e.scope.TestStage() == TestRunning {
		log = &e.scope.faults
	}
	log.add(&f)
}

func (log *faultLog) add(f *Fault) {
	log.mu.Lock()
	defer log.mu.Unlock()
	log.totalCount += f.Count
	if existing := log.byKey[f.key()]; existing != nil {
		existing.Count += f.Count
		return
	}
	if log.byKey == nil {
		log.byKey = map[faultKey]*Fault{}
	}
	if len(log.latest) == MaxFaults {
		delete(log.byKey, log.latest[0].key())
		log.latest = log.latest[1:]
	}
	f.ID = lastID.Add(1)
	log.latest, log.byKey[f.key()] = append(log.latest, f), f
}

// Faults returns the retained faults of a test's scope, and the total number of occurrences. A nil
// scope selects the faults outside running tests.
func Faults(scope *Scope) (latest []Fault, total int) {
	log := &processFaults
	if scope != nil {
		log = &scope.faults
	}
	log.mu.Lock()
	defer log.mu.Unlock()
	for _, f := range log.latest {
		latest = append(latest, *f)
	}
	return latest, log.totalCount
}
