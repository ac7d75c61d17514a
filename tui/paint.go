package tui

import (
	"strings"

	"github.com/mattn/go-runewidth"

	"jitdash/themes"
)

// A charset is what a terminal can be trusted to draw.
type charset int

const (
	unicodeSet   charset = iota
	asciiDrawing         // UTF-8, but characters of ambiguous width may take two cells
	asciiOnly
)

// A tone limits the colours of a frame to what its data supports.
type tone int

const (
	fullColor tone = iota
	noGreen
	dimmed
)

func (t tone) apply(i ink) ink {
	switch role := i & roleBits; {
	case t == dimmed && role != faint:
		return i&selected | muted
	case t == noGreen && role == good:
		return i&^roleBits | plain
	}
	return i
}

// A painter turns lines into text with escapes. Lip Gloss renders each ink once:
// rendering every span through it would take most of a frame's time.
type painter struct {
	theme   themes.Theme
	charset charset
	escapes *[256]*escapes // by ink
}

// escapes go before and after text in an ink.
type escapes struct {
	before, after string
	fills         bool // the ink has a background
}

func newPainter(theme themes.Theme, set charset) painter {
	return painter{theme, set, new([256]*escapes)}
}

func (p painter) paint(rows []line, t tone) string {
	var b strings.Builder
	for y, row := range rows {
		if y > 0 {
			b.WriteByte('\n')
		}
		open := p.around(plain)
		for _, s := range row {
			// Blanks look the same in any ink that has no background, so they need no escapes.
			next := p.around(t.apply(s.ink))
			if next != open && (next.fills || open.fills || strings.Trim(s.text, " ") != "") {
				b.WriteString(open.after)
				b.WriteString(next.before)
				open = next
			}
			b.WriteString(p.charset.spell(s.text))
		}
		b.WriteString(open.after)
	}
	return b.String()
}

func (p painter) around(i ink) *escapes {
	if p.escapes[i] != nil {
		return p.escapes[i]
	}
	style := p.theme.Style(themes.Role(i & roleBits)).Reverse(i&inverse != 0)
	if i&bold != 0 {
		style = style.Bold(true)
	}
	if i&selected != 0 {
		style = p.theme.Selected(style)
	}
	before, after, _ := strings.Cut(style.Render("@"), "@")
	p.escapes[i] = &escapes{before, after, i&(inverse|selected) != 0}
	return p.escapes[i]
}

// spell replaces what the terminal cannot draw, and keeps the width.
func (c charset) spell(text string) string {
	if c == unicodeSet {
		return text
	}
	var b strings.Builder
	for _, r := range text {
		switch glyph, drawing := asciiGlyphs[r]; {
		case drawing:
			b.WriteRune(glyph)
		case r > '~' && (c == asciiOnly || runewidth.IsAmbiguousWidth(r)):
			b.WriteString(strings.Repeat("?", runeCells(r)))
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}
