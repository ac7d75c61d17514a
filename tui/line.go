package tui

import (
	"fmt"
	"slices"
	"strings"

	"jitdash/themes"
)

// A style is a theme's role in its low bits, and attributes above them.
type style uint8

const (
	plain     = style(themes.Text)
	muted     = style(themes.Muted)
	faint     = style(themes.Frame)
	accent    = style(themes.Accent)
	good      = style(themes.Better)
	bad       = style(themes.Worse)
	unsure    = style(themes.Unsure)
	baseline  = style(themes.Baseline)
	candidate = style(themes.Candidate)

	tint style = 0x0e // the selection's background, as the colour of text

	roleBits style = 0x0f
	bold     style = 0x10
	inverse  style = 0x20
	selected style = 0x40
	dim      style = 0x80
)

type segment struct {
	text  string
	width int32 // in cells
	style style
	click clickHandler
}

func newSegment(text string, st style) segment { return segment{text, int32(cells(text)), st, nil} }

// A line is one row of the screen, or part of one. It holds no escapes, so it
// can be measured, cut and recoloured until a painter turns it into a string.
type line []segment

// text is the only way from a string to a line, so no label reaches the
// terminal uncleaned.
func (st style) text(s string) line {
	if s == "" {
		return nil
	}
	return line{newSegment(clean(s), st)}
}

func (st style) textf(format string, args ...any) line { return st.text(fmt.Sprintf(format, args...)) }

func (st style) repeat(glyph string, n int) line { return st.text(strings.Repeat(glyph, max(n, 0))) }

func (st style) badge(s string) line { return (st | bold | inverse).text(" " + s + " ") }

func space(n int) line {
	if n <= 0 {
		return nil
	}
	return line{{strings.Repeat(" ", n), int32(n), plain, nil}}
}

func concat(parts ...line) line { return slices.Concat(parts...) }

// join puts gap spaces between the parts that are not empty.
func join(gap int, parts ...line) line {
	var l line
	for _, part := range parts {
		if len(l) > 0 && len(part) > 0 {
			l = append(l, space(gap)...)
		}
		l = append(l, part...)
	}
	return l
}

func (l line) String() string {
	var b strings.Builder
	for _, s := range l {
		b.WriteString(s.text)
	}
	return b.String()
}

func (l line) width() int {
	width := 0
	for _, s := range l {
		width += int(s.width)
	}
	return width
}

func (l line) with(attribute style) line {
	l = slices.Clone(l)
	for i := range l {
		l[i].style |= attribute
	}
	return l
}

// slice returns the bytes [from, to) of the line's text, in their styles.
func (l line) slice(from, to int) line {
	var part line
	for _, s := range l {
		if start, end := max(from, 0), min(to, len(s.text)); start < end {
			part = append(part, newSegment(s.text[start:end], s.style))
		}
		from, to = from-len(s.text), to-len(s.text)
	}
	return part
}

// fit shortens a line to a width by whole words, so that no number is cut.
func (l line) fit(width int) line {
	if l.width() <= width {
		return l
	}
	if width < 1 {
		return nil
	}
	text := l.String()
	end := wordsWithin(text, width-1)
	if end == 0 { // one long word: stop before any figure in it
		end = len(strings.TrimRight(text[:bytesWithin(text, width-1)], "0123456789.+-"))
	}
	return concat(l.slice(0, end), muted.text("…"))
}

// elide shortens a name in the middle, as pods and routes differ at their ends.
func (l line) elide(width int) line {
	if l.width() <= width || width < 3 {
		return l.fit(width)
	}
	text := l.String()
	head := bytesWithin(text, (width-1)/2)
	tail := len(text)
	for i, r := range text {
		if runeCells(r) > 0 && cells(text[i:]) <= width/2 {
			tail = i
			break
		}
	}
	return concat(l.slice(0, head), muted.text("…"), l.slice(tail, len(text)))
}

// wrap breaks a line between words, and inside only those wider than a row,
// such as selectors and paths: at their punctuation if they have any.
func (l line) wrap(width int) []line {
	var rows []line
	text := l.String()
	for at := 0; at < len(text); {
		n := wordsWithin(text[at:], width)
		if n == 0 {
			n = bytesWithin(text[at:], max(width, 2))
			if joint := strings.LastIndexAny(text[at:at+n], ",({/"); joint >= 0 {
				n = joint + 1
			}
		}
		rows = append(rows, l.slice(at, at+n))
		at = len(text) - len(strings.TrimLeft(text[at+n:], " "))
	}
	return rows
}

// wrapBeside wraps body beside a prefix.
func wrapBeside(prefix, body line, width int) []line {
	rows := body.wrap(width - prefix.width())
	if len(rows) == 0 {
		return []line{prefix}
	}
	for i := range rows {
		rows[i] = concat(prefix, rows[i])
		prefix = space(prefix.width())
	}
	return rows
}

func (l line) left(width int) line {
	l = l.fit(width)
	if l.width() == width {
		return l
	}
	return concat(l, space(width-l.width()))
}

func (l line) right(width int) line {
	l = l.fit(width)
	return concat(space(width-l.width()), l)
}

func (l line) center(width int) line {
	return concat(space((width-l.width())/2), l).left(width)
}

// justify puts two lines at the ends of a row. The left one gives way.
func justify(left, right line, width int) line {
	if len(right) == 0 || right.width() >= width {
		return left.left(width)
	}
	return concat(left.left(width-right.width()-1), space(1), right)
}

// firstFit returns the first of several wordings that fits, or nothing.
func firstFit(width int, wordings ...line) line {
	for _, l := range wordings {
		if l.width() <= width {
			return l
		}
	}
	return nil
}

// joinFit joins as many of the parts as fit, from the first.
func joinFit(width, gap int, parts ...line) line {
	for join(gap, parts...).width() > max(width, 0) {
		parts = parts[:len(parts)-1]
	}
	return join(gap, parts...)
}
