package tui

// overviewPlan is how the overview's height is shared out. Its parts are in rows, headings apart.
type overviewPlan struct {
	trouble            int
	bands, bandHeight  int
	taller             int // the first so many bands have one more row
	measures, routes   int
	health, jit, notes int
	rules              int // above the tables and the foot
}

func (p overviewPlan) height() int {
	tables := min(p.measures+p.routes, 1) + min(p.routes, 1)   // the names of the columns, and the routes' title
	bands := p.bands*p.bandHeight + p.taller + min(p.bands, 1) // with their time axis
	return p.trouble + bands + tables + p.measures + p.routes + p.rules + p.health + p.jit + p.notes
}

// planOverview is given how many rows there are of each kind. It grows the parts in the order of their
// importance, each as far towards a size as there is room.
func planOverview(s screenData, trouble troublePanel, bands, measures, routes int) overviewPlan {
	p := overviewPlan{bandHeight: leastBand}
	grow := func(part *int, least, size int) {
		for was := *part; size > was && size >= least; size-- {
			if *part = size; p.height() <= s.height {
				return
			}
			*part = was
		}
	}
	// The trouble panel takes only whole sentences, and gives back the rows that it cannot use.
	growTrouble := func(others int) {
		grow(&p.trouble, 1, trouble.height(others))
		p.trouble = len(trouble.draw(p.trouble))
	}
	width := s.width - footTitle - 1
	jit, notes := len(jitRows(s, width, s.height)), len(noteList(s, width, s.height))
	addTables := func(rows int) {
		grow(&p.routes, min(routes, 3), min(routes, rows))
		grow(&p.measures, min(measures, 3), min(measures, rows))
	}

	growTrouble(0)
	grow(&p.bands, 1, min(bands, 2))
	grow(&p.health, 1, 1)
	grow(&p.jit, 1, 1)
	growTrouble(1)
	grow(&p.bands, 1, min(bands, 4))
	growTrouble(2)
	grow(&p.bandHeight, 1, usualBand)
	if p.bandHeight < usualBand {
		grow(&p.taller, 1, p.bands)
	}
	growTrouble(4)
	grow(&p.jit, 1, min(jit, 2))
	grow(&p.notes, 1, min(notes, 1))
	if s.height >= 28 {
		grow(&p.bands, 1, bands)
		growTrouble(len(trouble.others))
		grow(&p.routes, min(routes, 2), min(routes, 3))
	}
	grow(&p.bandHeight, 1, usualBand+1)
	addTables(4)
	grow(&p.bandHeight, 1, tallBand)
	if p.measures > 0 {
		grow(&p.rules, 2, 2)
	}
	growTrouble(len(trouble.others))
	grow(&p.jit, 1, min(jit, 4))
	grow(&p.notes, 1, min(notes, 3))
	addTables(8)
	grow(&p.bandHeight, 1, 2*tallBand)
	addTables(overviewRoutes)
	grow(&p.notes, 1, notes)
	return p
}
