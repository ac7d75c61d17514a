package lab

import (
	"slices"
	"strings"
	"testing"
)

func TestACrashShowsItsCauseAndNotItsMemoryMap(t *testing.T) {
	report := "Started GET \"/a?token=secret\"\n" +
		"app/a.rb:3: [BUG] Segmentation fault at 0x0\nruby 3.4.8\n\n-- Control frame information ---\nc:0004 p:0\n\n" +
		"-- Ruby level backtrace information ----\n" + strings.Repeat("puma.rb:1:in 'run'\n", 5) +
		"app/b.rb:2:in 'outer'\napp/a.rb:3:in 'inner'\n\n* Process memory map:\n" +
		strings.Repeat("7f00-7f01 r--p 00000000 libruby.so\n", 20_000)
	want := []string{
		"app/a.rb:3: [BUG] Segmentation fault at 0x0",
		"from app/a.rb:3:in 'inner'", "from app/b.rb:2:in 'outer'", "from puma.rb:1:in 'run'",
	}
	for _, size := range []int{7, 44, 1 << 15} {
		var o output
		o.hide()
		for piece := range slices.Chunk([]byte(report[:min(len(report), 2000*size)]), size) {
			o.Write(piece) //nolint:errcheck // it never fails
		}
		if got := o.telling(); !slices.Equal(got, want) {
			t.Errorf("in pieces of %d: %q", size, got)
		}
	}
}

func TestALogLineIsNoCrashAndIsHiddenOnceItMayHoldSecrets(t *testing.T) {
	const line = `Parameters: {"title" => "[BUG] it broke", "token" => "secret"}`
	var o output
	o.Write([]byte(line + "\n")) //nolint:errcheck // it never fails
	if got := o.telling(); !slices.Equal(got, []string{line}) || o.crashLines() != nil {
		t.Errorf("got %q", got)
	}
	if o.hide(); strings.Contains(strings.Join(o.telling(), ""), "secret") {
		t.Errorf("got %q", o.telling())
	}
}
