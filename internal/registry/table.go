package registry

import (
	"cmp"
	"slices"
	"sync"
)

// The table is sharded, so that goroutines with separate queues do not contend.
const shardBits = 6

type shard struct {
	sync.Mutex
	entries map[uintptr]*Entry
	_       [48]byte // pads the shard to a cache line
}

var shards [1 << shardBits]shard

func selectShard(key uintptr) *shard {
	const fibonacciMultiplier = 0x9E3779B97F4A7C15
	return &shards[uint64(key)*fibonacciMultiplier>>(64-shardBits)]
}

// key returns the handle or, if there is none, an odd number. Handles are never odd, since the ICD
// loader reads a pointer through each.
func (e *Entry) key() uintptr {
	if h := e.RawHandle(); h != 0 {
		return h
	}
	return uintptr(e.id<<1 | 1)
}

func insertEntry(e *Entry) {
	s := selectShard(e.key())
	s.Lock()
	if s.entries == nil {
		s.entries = map[uintptr]*Entry{}
	}
	s.entries[e.key()] = e
	s.Unlock()
}

func removeEntry(e *Entry) {
	s := selectShard(e.key())
	s.Lock()
	// A new entry may have imported the handle since e was freed.
	if s.entries[e.key()] == e {
		delete(s.entries, e.key())
	}
	s.Unlock()
}

// ReplaceHandle replaces the handle of e. The caller must pin and hold e, and release the old handle
// only when it disposes of e, since running calls may still use it.
func (e *Entry) ReplaceHandle(handle uintptr) {
	removeEntry(e)
	e.handle.Store(handle)
	insertEntry(e)
	// Scope.FreeAll may have missed e, or freed it under the old handle.
	if e.scope.IsClosed() {
		e.forceFree()
		removeEntry(e)
	}
}

// Lookup returns the live entry of a handle, or nil.
func Lookup(handle uintptr) *Entry {
	s := selectShard(handle)
	s.Lock()
	defer s.Unlock()
	if e := s.entries[handle]; e.IsAlive() && e.RawHandle() != 0 {
		return e
	}
	return nil
}

// Entries returns the entries of scope, oldest first. A nil scope selects all entries.
func Entries(scope *Scope) []*Entry {
	var list []*Entry
	for i := range shards {
		s := &shards[i]
		s.Lock()
		for _, e := range s.entries {
			if scope == nil || e.scope == scope {
				list = append(list, e)
			}
		}
		s.Unlock()
	}
	slices.SortFunc(list, func(a, b *Entry) int { return cmp.Compare(a.id, b.id) })
	return list
}

// Object is a snapshot of an entry.
type Object struct {
	ID         uint64
	Kind, Name string
	Bytes      int64
	References int  // user references
	HasOwner   bool // it is freed with its owner
	Created    Stack
	Destroyed  Stack     // the latest Destroy that had a reference
	RefSites   []RefSite // candidate sources of the references, including the creation; empty without a Ref
}

// Snapshot returns the current state of e.
func (e *Entry) Snapshot() Object {
	e.mu.Lock()
	defer e.mu.Unlock()
	o := Object{ID: e.id, Kind: e.class.Name, Name: e.Name(), Bytes: e.bytes, References: int(e.references), HasOwner: e.owner != nil}
	if d := e.details; d != nil {
		o.Created, o.Destroyed, o.RefSites = d.createdStack, newStack(d.destroyedStack[:]), slices.Clone(d.refSites)
	}
	return o
}
