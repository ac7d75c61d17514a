package tui

import (
	"image/color"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"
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

// A colorLimit limits the colours of a frame to what its data supports.
type colorLimit int

const (
	fullColor colorLimit = iota
	noGreen
	dimmed
)

func (t colorLimit) apply(st style) style {
	switch role := st & roleBits; {
	case t == dimmed && role != faint && role != tint:
		return st&selected | muted
	case t == noGreen && role == good:
		return st&^roleBits | plain
	}
	return st
}

func (t colorLimit) applyTo(l line) line {
	l = slices.Clone(l)
	for i := range l {
		l[i].style = t.apply(l[i].style)
	}
	return l
}

// A painter turns lines into text with escapes. Lip Gloss renders each style once:
// rendering every segment through it would take most of a frame's time.
type painter struct {
	theme   themes.Theme
	charset charset
	escapes *[256]*escapes // by style
}

// escapes go before and after text in a style.
type escapes struct {
	before, after string
	fills         bool // the style has a background
}

func (p painter) paint(rows []line, t colorLimit) string {
	var b strings.Builder
	for y, row := range rows {
		if y > 0 {
			b.WriteByte('\n')
		}
		open := p.around(plain)
		for _, s := range row {
			// Blanks look the same in any style that has no background, so they need no escapes.
			next := p.around(t.apply(s.style))
			if next != open && (next.fills || open.fills || strings.Trim(s.text, " ") != "") {
				b.WriteString(open.after)
				b.WriteString(next.before)
				open = next
			}
			b.WriteString(p.charset.transliterate(s.text))
		}
		b.WriteString(open.after)
	}
	return b.String()
}

// tint returns the selection's background, which is lipgloss.NoColor in a theme that has none.
func (p painter) tint() color.Color { return p.theme.Selected(lipgloss.NewStyle()).GetBackground() }

func (p painter) tints() bool { return p.charset == unicodeSet && p.tint() != lipgloss.NoColor{} }

func (p painter) around(st style) *escapes {
	if p.escapes[st] != nil {
		return p.escapes[st]
	}
	rendering := p.theme.Style(themes.Text).Foreground(p.tint())
	if st&roleBits != tint {
		rendering = p.theme.Style(themes.Role(st & roleBits))
	}
	rendering = rendering.Reverse(st&inverse != 0)
	if st&dim != 0 {
		rendering = rendering.Faint(true)
	}
	if st&bold != 0 {
		rendering = rendering.Bold(true)
	}
	if st&selected != 0 {
		rendering = p.theme.Selected(rendering)
	}
	before, after, _ := strings.Cut(rendering.Render("@"), "@")
	p.escapes[st] = &escapes{before, after, st&(inverse|selected) != 0}
	return p.escapes[st]
}

// transliterate replaces what the terminal cannot draw, and keeps the width.
func (c charset) transliterate(text string) string {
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
