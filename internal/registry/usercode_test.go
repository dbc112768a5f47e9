package registry

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTrimmedStandardLibraryPathsAreNotUserCode(t *testing.T) {
	directory, originalList := standardLibraryDirectory, listModulePaths
	defer func() { standardLibraryDirectory, listModulePaths = directory, originalList }()
	standardLibraryDirectory, listModulePaths = "", func() []string { return []string{"syn", "work/tools", "lib"} }
	for file, expected := range map[string]bool{
		"sync/once.go":                         false,
		"internal/sync/mutex.go":               false,
		"vendor/golang.org/x/net/idna/trie.go": false,
		"syn/main.go":                          true,
		"work/tools/sub/a.go":                  true,
		"lib@v0.0.0/a.go":                      true,
		"example.com/app/main.go":              true,
		"./main.go":                            true, // go run main.go
		"/home/a/parser.y":                     true, // a line directive
	} {
		assert.Equal(t, expected, IsUserCode("p.f", file), file)
	}

	listModulePaths = func() []string { return nil }
	assert.True(t, IsUserCode("main.main", "app/main.go"), "with no list of modules")
}
