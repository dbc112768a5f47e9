package ccl

import (
	"fmt"

	clerr "github.com/goccl/goccl/errors"
	"github.com/goccl/goccl/internal/cl"
	"github.com/goccl/goccl/internal/command"
	"github.com/goccl/goccl/internal/mem"
	"github.com/goccl/goccl/internal/quirks"
)

// Migration is the target of a migration (cl_mem_migration_flags): ToDevice or ToHost, optionally
// combined with Discarding by |.
type Migration uint64

// The migration flags.
const (
	ToDevice Migration = 0 // the queue's device
	ToHost   Migration = cl.MigrateMemObjectHost
	// Discarding moves no contents, and leaves them unspecified.
	Discarding Migration = cl.MigrateMemObjectContentUndefined
)

// Migrate enqueues a migration of mems, without blocking. Drivers also migrate memory on demand; an
// explicit migration can overlap other work. With NVIDIA's driver it is only a marker. It returns
// InvalidValue if migration is invalid.
func (q *Queue) Migrate(migration Migration, mems ...Mem) error {
	_, err := q.migrate(command.NoEvent, migration, nil, mems)
	return err
}

// EnqueueMigrate is Migrate after the events in wait, and returns the command's event.
func (q *Queue) EnqueueMigrate(migration Migration, wait Events, mems ...Mem) (*Event, error) {
	return q.migrate(command.Async, migration, wait, mems)
}

func (q *Queue) migrate(mode command.Mode, migration Migration, wait Events, mems []Mem) (*Event, error) {
	c, op := command.Command{Kind: command.KindMigrate, Mode: mode}, &command.Migrate{Flags: uint64(migration)}
	if migration&^(ToHost|Discarding) != 0 {
		return nil, wrapError(c.Kind.Verb, q, fmt.Errorf("invalid Migration %#x, expected ToDevice or ToHost, optionally with Discarding (%w)",
			uint64(migration), clerr.InvalidValue))
	}
	objects, err := listMemObjects("mems", mems)
	if err != nil {
		return nil, wrapError(c.Kind.Verb, q, err)
	}
	var accessMode command.AccessMode
	if migration&Discarding != 0 {
		accessMode = command.Write
	}
	for _, m := range objects {
		c.Accesses = append(c.Accesses, m.Access(0, m.Size, accessMode))
		// To the driver an empty sub-buffer is one byte of its parent, which must not be discarded.
		if m.Size > 0 {
			op.Memories = append(op.Memories, &m.Memory)
		}
	}
	if c.Op = op; len(op.Memories) == 0 || q.tableEntry().IsAlive() && q.ctx.hasQuirk(quirks.MigrationCrashes) {
		c.SetEmpty()
	}
	return q.enqueue(q, &c, wait)
}

// listMemObjects returns the objects of mems. Its error for a nil element names parameter.
func listMemObjects(parameter string, mems []Mem) ([]*mem.Object, error) {
	objects := make([]*mem.Object, len(mems))
	for i, m := range mems {
		if m == nil || m.memObject() == nil {
			return nil, fmt.Errorf("%s[%d] is nil (%w)", parameter, i, clerr.ErrDestroyed)
		}
		objects[i] = m.memObject()
	}
	return objects, nil
}
