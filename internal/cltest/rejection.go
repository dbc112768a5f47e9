package cltest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// AssertRejects checks that the command rejects args with one line that contains expected,
// and does not modify an existing file named output.
func AssertRejects(t testing.TB, output, expected string, args ...string) {
	t.Helper()
	cmd := Command(t, args...)
	path := filepath.Join(cmd.Dir, output)
	require.NoError(t, os.WriteFile(path, []byte("existing"), 0o644))

	_, stderr, status := Run(t, cmd)
	assert.Equal(t, 1, status, args)
	assert.Contains(t, stderr, expected)
	assert.Equal(t, 1, strings.Count(stderr, "\n"), stderr)

	contents, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, "existing", string(contents))
	files, err := os.ReadDir(cmd.Dir)
	require.NoError(t, err)
	assert.Len(t, files, 1)
}
