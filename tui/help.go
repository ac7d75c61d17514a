package tui

import "slices"

// helpPage lists the keys, in two columns where they fit, and then the notation.
type helpPage struct{ page }

func newHelp() *helpPage { return &helpPage{page{content: helpContent}} }

func helpContent(s screenData) []line {
	keys := keyList(keyGroups, s.width)
	if s.width >= 80 {
		left := keyList(slices.Concat(keyGroups[:1], keyGroups[3:4]), s.width/2+4)
		right := keyList(slices.Concat(keyGroups[1:3], keyGroups[4:]), s.width-s.width/2-4)
		keys = fitHeight(left, max(len(left), len(right)))
		for y, row := range right {
			keys[y] = concat(keys[y].left(s.width/2+4), row)
		}
	}
	return slices.Concat(keys, []line{nil, rule("Reading the screen", nil, s.width)},
		namedValue("change", plain.text("Candidate against baseline: -17% is 17% less. "+
			"The true change is very likely within the confidence interval, "+
			"or within the points after ±. A tilde marks a change that may be noise."), s.width),
		namedValue("sparklines", plain.text("The two of a row share one scale, which need not start at zero. "+
			"A triangle is off the scale, and a blank is a gap in the data."), s.width),
		namedValue("charts", plain.text("The baseline is the thin line and the candidate the heavy one. "+
			"Dimmed parts are warm-up, which is not judged. Events are marked on the time axis."), s.width),
	)
}

func keyList(groups []keyGroup, width int) []line {
	var rows []line
	for _, group := range groups {
		labels := 0
		for _, binding := range group.bindings {
			labels = max(labels, cells(binding.Help().Key))
		}
		rows = append(rows, rule(group.title, nil, width-1))
		for _, binding := range group.bindings {
			label := accent.text(" " + binding.Help().Key).left(labels + 3)
			rows = append(rows, wrapBeside(label, plain.text(binding.Help().Desc), width-1)...)
		}
	}
	return rows
}
