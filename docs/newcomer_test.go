package docs_test

import (
	"go/build"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var publishedVersion = regexp.MustCompile(`goccl\S*@\S+`)

func TestExamplesCanBeCopiedIntoAnotherModule(t *testing.T) {
	mains, err := filepath.Glob("../examples/*/main.go")
	require.NoError(t, err)
	require.NotEmpty(t, mains)
	for _, path := range mains {
		example, err := build.ImportDir(filepath.Dir(path), 0)
		require.NoError(t, err)
		for _, imported := range example.Imports {
			assert.NotContains(t, imported, "/internal/", example.Dir)
		}
	}
}

func TestNoPageInstallsAPublishedVersion(t *testing.T) {
	for path, text := range readPages(t) {
		assert.Empty(t, publishedVersion.FindString(text), path)
	}
}
