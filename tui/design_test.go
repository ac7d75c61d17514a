package tui

import (
	"testing"

	"jitdash/internal/compare/result"
)

func TestTheDesignIsNamedAndTheRawChangeShownBesideTheChange(t *testing.T) {
	r := healthy("free")
	r.Design, r.Comparisons[0].RawChange, r.Comparisons[1].RawChange = "history", -0.338, -0.338
	r.Notes[0].Topic = result.AboutDesign
	for _, size := range [][2]int{{80, 24}, {120, 35}} {
		s := open(t, size[0], size[1], live(r))
		s.sees("history", " -33.8% ─", "▼ 17.6%")
		s.press("j enter")
		s.sees("raw change -33.8%")
	}
	s := open(t, 120, 35, live(healthy("free")))
	s.sees("design groups")
	s.lacks("raw")
}
