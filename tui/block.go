package tui

import "slices"

// A box is a bordered panel, with captions set into its border.
type box struct {
	title, legend line // top left and right
	note, status  line // bottom left and right
	border        style
}

// Cells that a box takes from its content.
const boxWidth, boxHeight = 4, 2

func (b box) draw(content []line, width, height int) []line {
	if b.border == plain {
		b.border = faint
	}
	side := b.border.text("│")
	rows := []line{concat(b.border.text("╭"), captioned(b.border, b.title, b.legend, width-2), b.border.text("╮"))}
	for _, row := range fitHeight(content, height-boxHeight) {
		rows = append(rows, concat(side, space(1), row.left(width-boxWidth), space(1), side))
	}
	return append(rows, concat(b.border.text("╰"), captioned(b.border, b.note, b.status, width-2), b.border.text("╯")))
}

// rule is a horizontal line that heads a section.
func rule(title string, aside line, width int) line {
	return captioned(faint, (accent | bold).text(title), aside, width)
}

// captioned draws a stroke with a caption near each end. The right one is
// dropped if both do not fit.
func captioned(stroke style, left, right line, width int) line {
	inset := func(caption line) line {
		if len(caption) == 0 {
			return nil
		}
		return concat(space(1), caption, space(1))
	}
	left = inset(left.fit(width - 4))
	right = firstFit(width-2-left.width(), inset(right))
	return concat(stroke.text("─"), left, stroke.repeat("─", width-2-left.width()-right.width()), right, stroke.text("─"))
}

// fitHeight crops or extends rows to a height.
func fitHeight(rows []line, height int) []line {
	block := make([]line, max(height, 0))
	copy(block, rows)
	return block
}

// beside sets blocks of one height side by side, sharing a width between them.
func beside(width int, blocks ...func(width int) []line) []line {
	var rows []line
	for i, block := range blocks {
		share := width*(i+1)/len(blocks) - width*i/len(blocks)
		drawn := block(share)
		if i == 0 {
			rows = make([]line, len(drawn))
		}
		for y, row := range fitHeight(drawn, len(rows)) {
			rows[y] = append(rows[y], row.left(share)...)
		}
	}
	return rows
}

func indent(rows []line) []line {
	rows = slices.Clone(rows)
	for i := range rows {
		rows[i] = concat(space(1), rows[i])
	}
	return rows
}

// centered centres rows in an area, a little above its middle.
func centered(rows []line, width, height int) []line {
	block := make([]line, max(height-len(rows), 0)*2/5)
	for _, row := range rows {
		block = append(block, row.center(width))
	}
	return fitHeight(block, height)
}

// namedValue is a named value, wrapped beside its name.
func namedValue(name string, value line, width int) []line {
	return wrapBeside(muted.text(" "+name).left(16), value, width-1)
}

// packRows fills rows with as many whole parts as fit.
func packRows(width, gap int, parts []line) []line {
	var rows []line
	for _, part := range parts {
		if last := len(rows) - 1; last >= 0 && rows[last].width()+gap+part.width() <= width {
			rows[last] = join(gap, rows[last], part)
		} else {
			rows = append(rows, part)
		}
	}
	return rows
}
