package docs_test

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

var (
	codeBlock          = regexp.MustCompile("(?s)```.*?```")
	link               = regexp.MustCompile(`\]\(([^ ():#]*[./][^ ():#]*)?(?:#([^ )]+))?\)`)
	heading            = regexp.MustCompile(`(?m)^#+ (.*)`)
	nonAnchorCharacter = regexp.MustCompile(`[^\pL\d _-]`)
)

func listAnchors(page string) (names []string) {
	for _, h := range heading.FindAllStringSubmatch(page, -1) {
		names = append(names, strings.ReplaceAll(nonAnchorCharacter.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-"))
	}
	return names
}

func TestLinksResolve(t *testing.T) {
	texts := readPages(t)
	for path, text := range texts {
		for _, m := range link.FindAllStringSubmatch(codeBlock.ReplaceAllString(text, ""), -1) {
			target := path
			if m[1] != "" {
				target = strings.TrimPrefix(filepath.Join(filepath.Dir(path), m[1]), "../docs/")
			}
			found, _ := filepath.Glob(target)
			if assert.NotEmpty(t, found, "%s links to %s", path, m[1]) && m[2] != "" {
				assert.Contains(t, listAnchors(texts[target]), m[2], "%s links to %s", path, target)
			}
		}
	}
}

func TestTheReadmeListsEveryPage(t *testing.T) {
	texts := readPages(t)
	for path := range texts {
		if filepath.Dir(path) == "." {
			assert.Contains(t, texts["../README.md"], "(docs/"+path+")")
		}
	}
}
