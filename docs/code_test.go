// Package docs_test checks the manual: its Go code compiles, and its links resolve.
package docs_test

import (
	"bytes"
	"errors"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// readPages returns the text of each page of the manual, by its path.
func readPages(t *testing.T) map[string]string {
	t.Helper()
	texts := map[string]string{}
	for _, pattern := range []string{"*.md", "../*.md", "../examples/*.md"} {
		paths, err := filepath.Glob(pattern)
		require.NoError(t, err)
		for _, path := range paths {
			text, err := os.ReadFile(path)
			require.NoError(t, err)
			texts[path] = string(text)
		}
	}
	require.Contains(t, texts, "../README.md")
	return texts
}

// A checker type-checks the blocks of the manual. One that starts with a package
// clause stands alone. Any other may use the names of testdata/scope.go, and
// the top-level declarations of its page so far.
type checker struct {
	fset     *token.FileSet
	packages types.Importer
	scope    *ast.File
	header   string // the scope's package clause and imports
	declared map[string][]*ast.File
}

func newChecker(t *testing.T) *checker {
	t.Helper()
	c := &checker{fset: token.NewFileSet(), declared: map[string][]*ast.File{}}
	text, err := os.ReadFile("testdata/scope.go")
	require.NoError(t, err)
	c.scope, err = parser.ParseFile(c.fset, "testdata/scope.go", text, 0)
	require.NoError(t, err)
	c.header = string(text[:c.fset.Position(c.scope.Decls[0].End()).Offset])
	c.packages = importer.ForCompiler(c.fset, "gc", func(path string) (io.ReadCloser, error) {
		export, err := exec.CommandContext(t.Context(), "go", "list", "-export", "-f={{.Export}}", path).Output()
		if err != nil {
			return nil, err
		}
		return os.Open(string(bytes.TrimSpace(export)))
	})
	return c
}

func (c *checker) check(path string, line int, code string) error {
	isStandalone := strings.HasPrefix(code, "package ")
	code = fmt.Sprintf("\n//line %s:%d:1\n%s", path, line, code)
	var files []*ast.File
	if !isStandalone {
		files = append([]*ast.File{c.scope}, c.declared[path]...)
		if file, err := parser.ParseFile(c.fset, "", c.header+code, 0); err == nil {
			c.declared[path] = append(c.declared[path], file)
		} else {
			code = "\nfunc _() error {" + code + "\nreturn nil }"
		}
		code = c.header + code
	}
	file, err := parser.ParseFile(c.fset, "", code, 0)
	if err != nil {
		return err
	}
	var typeErrors []error
	config := types.Config{Importer: c.packages, Error: func(err error) {
		if isStandalone || !strings.Contains(err.Error(), " and not used") {
			typeErrors = append(typeErrors, err)
		}
	}}
	_, _ = config.Check("manual", c.fset, append(files, file), nil) // config.Error receives every error
	return errors.Join(typeErrors...)
}

var goBlock = regexp.MustCompile("(?ms)^ *```go\n(.*?)^ *```")

func TestCodeBlocksCompile(t *testing.T) {
	c, blockCount := newChecker(t), 0
	for path, text := range readPages(t) {
		for _, match := range goBlock.FindAllStringSubmatchIndex(text, -1) {
			if strings.HasPrefix(text[match[2]:], "package saxpy\n") {
				continue // it needs generated code, so scripts/check-tutorial compiles it
			}
			blockCount++
			assert.NoError(t, c.check(path, 1+strings.Count(text[:match[2]], "\n"), text[match[2]:match[3]]))
		}
	}
	assert.NotZero(t, blockCount)
}

func TestTypeErrorsHavePageAndLine(t *testing.T) {
	c := newChecker(t)
	assert.ErrorContains(t, c.check("page.md", 7, "unused := 1\nq.Launch()\n"), "page.md:8:3: q.Launch undefined")
	assert.ErrorContains(t, c.check("page.md", 7, "package main\nfunc main() { unused := 1 }\n"), "page.md:8:")
}
