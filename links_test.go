package main

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"
)

var (
	manualPage = regexp.MustCompile(`^(README|CHANGELOG|docs/[^/]+)\.md$`)
	codeBlock  = regexp.MustCompile("(?ms)^ *```.*?^ *```")
	link       = regexp.MustCompile(`\]\(([^)\s]+)[^)]*\)`)
	mention    = regexp.MustCompile(`\bdocs/[\w-]+\.md(#[\w-]+)?`)
	heading    = regexp.MustCompile(`(?m)^#+ (.+)$`)
	// notInAnchor is what GitHub drops from a heading: the targets of links, and punctuation.
	notInAnchor = regexp.MustCompile(`\]\([^)]*\)|[^\pL\pN_ -]`)
)

// The manual's relative links, and the pages that Go and Ruby source name, must exist with their anchors.
func TestLinksToTheManualWork(t *testing.T) {
	links := 0
	follow := func(from, file, anchor string) {
		links++
		if _, err := os.Stat(file); err != nil {
			t.Errorf("%s links to %s, which does not exist", from, file)
		} else if anchor != "" && !anchorsOf(t, file)[anchor] {
			t.Errorf("%s links to %s#%s, which is no heading there", from, file, anchor)
		}
	}
	err := fs.WalkDir(os.DirFS("."), ".", func(name string, _ fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case manualPage.MatchString(name):
			for _, found := range link.FindAllStringSubmatch(proseOf(t, name), -1) {
				if file, anchor, _ := strings.Cut(found[1], "#"); file == "" {
					follow(name, name, anchor)
				} else if !strings.Contains(file, ":") {
					follow(name, path.Join(path.Dir(name), file), anchor)
				}
			}
		case path.Ext(name) == ".go", path.Ext(name) == ".rb":
			source, err := os.ReadFile(name)
			for _, found := range mention.FindAllString(string(source), -1) {
				file, anchor, _ := strings.Cut(found, "#")
				follow(name, file, anchor)
			}
			return err
		}
		return nil
	})
	if err != nil || links == 0 {
		t.Fatalf("followed %d links: %v", links, err)
	}
}

// proseOf returns a Markdown file without its code blocks, in which # begins no heading.
func proseOf(t *testing.T, file string) string {
	t.Helper()
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return codeBlock.ReplaceAllString(string(text), "")
}

// anchorsOf returns the anchors that GitHub gives a page's headings. It numbers those that repeat.
func anchorsOf(t *testing.T, file string) map[string]bool {
	t.Helper()
	anchors := map[string]bool{}
	for _, found := range heading.FindAllStringSubmatch(proseOf(t, file), -1) {
		first := strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(found[1]), ""), " ", "-")
		anchor := first
		for n := 1; anchors[anchor]; n++ {
			anchor = fmt.Sprint(first, "-", n)
		}
		anchors[anchor] = true
	}
	return anchors
}
