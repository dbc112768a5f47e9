package atomicfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func newTextWriter(s string, writeErr error) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, s)
		return errors.Join(err, writeErr)
	}
}

func requireContents(t *testing.T, path, expected string, fileCount int) {
	t.Helper()
	actual, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, expected, string(actual))
	entries, err := os.ReadDir(filepath.Dir(path))
	require.NoError(t, err)
	require.Len(t, entries, fileCount)
}

func TestFailedWriteKeepsTheOldFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a file")
	require.NoError(t, Write(path, newTextWriter("old", nil)))
	require.ErrorIs(t, Write(path, newTextWriter(string(make([]byte, 1<<16)), io.ErrClosedPipe)), io.ErrClosedPipe)
	requireContents(t, path, "old", 1)
}

func TestReplacingKeepsLinkAndPermissions(t *testing.T) {
	dir := t.TempDir()
	target, link := filepath.Join(dir, "target"), filepath.Join(dir, "link")
	require.NoError(t, os.WriteFile(target, []byte("old"), 0o600))
	require.NoError(t, os.Symlink(target, link))
	require.NoError(t, Write(link, newTextWriter("new", nil)))
	requireContents(t, target, "new", 2)
	info, err := os.Stat(target)
	require.NoError(t, err)
	require.Equal(t, fs.FileMode(0o600), info.Mode().Perm())
}

func TestNewFileHasTheDefaultPermissions(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("reference", nil, 0o666))
	require.NoError(t, Write("empty", newTextWriter("", nil)))
	requireContents(t, "empty", "", 2)
	expected, err := os.Stat("reference")
	require.NoError(t, err)
	actual, err := os.Stat("empty")
	require.NoError(t, err)
	require.Equal(t, expected.Mode(), actual.Mode())
}

func TestDanglingLinksGetTheirTarget(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.MkdirAll("a/b", 0o755))
	for link, target := range map[string]string{"short": "a/b", "first": "short/../second", "a/second": "b/target", "loop": "loop"} {
		require.NoError(t, os.Symlink(target, link))
	}
	require.NoError(t, Write("first", newTextWriter("new", nil)))
	requireContents(t, "a/b/target", "new", 1)
	require.ErrorContains(t, Write("loop", newTextWriter("new", nil)), "symbolic links")
}

func TestADescriptorIsAppendedTo(t *testing.T) {
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	require.NoError(t, err)
	defer log.Close()
	require.NoError(t, newTextWriter("old ", nil)(log))
	require.NoError(t, Write(fmt.Sprint("/dev/fd/", log.Fd()), newTextWriter("new", nil)))
	requireContents(t, log.Name(), "old new", 1)
}

func TestErrorsNameTheTarget(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "missing", "file")
	err := Write(path, newTextWriter("x", nil))
	require.ErrorIs(t, err, fs.ErrNotExist)
	require.ErrorContains(t, err, path)
	require.NotContains(t, err.Error(), ".tmp")
	require.ErrorContains(t, Write(dir, newTextWriter("x", nil)), dir)
}

func TestFileNameMayHaveTheMaximumLength(t *testing.T) {
	path := filepath.Join(t.TempDir(), strings.Repeat("a", 255))
	require.NoError(t, Write(path, newTextWriter("new", nil)))
	requireContents(t, path, "new", 1)
}
