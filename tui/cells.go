package tui

import (
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"github.com/mattn/go-runewidth"

	"jitdash/internal/format"
)

// asciiGlyphs holds every drawing character, each one cell wide, and its stand-in.
var asciiGlyphs = pairUp(
	"▇█░▌", "*#.>",
	"─│╭╮╰╯╴╶┤└┬┼┄┊", "-|++++--|+++.:",
	"━┃┏┓┗┛╸╺", "=#####==",
	"▲▼→←↑↓…·±", "^v><^v~|~",
	"●◆◇○✕△□✓▶", "*DfoXwV+>",
)

func pairUp(sets ...string) map[rune]rune {
	pairs := map[rune]rune{}
	for i := 0; i < len(sets); i += 2 {
		for j, glyph := range []rune(sets[i]) {
			pairs[glyph] = rune(sets[i+1][j])
		}
	}
	return pairs
}

// narrow measures ambiguous characters as one cell, whatever the locale.
// Where the terminal disagrees, the dashboard draws none of them.
var narrow = &runewidth.Condition{StrictEmojiNeutral: true}

// simple reports whether r is printable ASCII or a box, block, shape or Braille pattern.
func simple(r rune) bool { return ' ' <= r && r <= '~' || '─' <= r && r <= '◯' || isBraille(r) }

func runeCells(r rune) int {
	if simple(r) {
		return 1
	}
	return narrow.RuneWidth(r)
}

func cells(text string) int {
	n := 0
	for _, r := range text {
		n += runeCells(r)
	}
	return n
}

// clean replaces control characters, and clusters such as joined emoji whose
// width differs from one terminal to the next.
func clean(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return !simple(r) && asciiGlyphs[r] == 0 }) {
		return text
	}
	var b strings.Builder
	for text = format.Plain(text); text != ""; {
		cluster, width := ansi.FirstGraphemeCluster(text, ansi.GraphemeWidth)
		text = text[len(cluster):]
		disputed := width != cells(cluster) || width != ansi.StringWidthWc(cluster)
		if width == 0 || disputed || strings.ContainsFunc(cluster, joins) {
			cluster = "?"
		}
		b.WriteString(cluster)
	}
	return b.String()
}

// joins reports whether r can merge with, or change the width of, its neighbour.
func joins(r rune) bool {
	return unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Regional_Indicator)
}

// bytesWithin returns the length of the longest prefix that fits a width.
func bytesWithin(text string, width int) int {
	for i, r := range text {
		width -= runeCells(r)
		if width < 0 {
			return i
		}
	}
	return len(text)
}

// wordsWithin is bytesWithin for whole words.
func wordsWithin(text string, width int) int {
	n := bytesWithin(text, width)
	if n == len(text) {
		return n
	}
	end := max(strings.LastIndexByte(text[:n+1], ' '), 0)
	return len(strings.TrimRight(text[:end], " "))
}
