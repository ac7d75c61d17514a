package tui

import (
	"context"
	"slices"

	tea "charm.land/bubbletea/v2"

	"jitdash/internal/compare/race"
	"jitdash/internal/format"
)

// Race calls work, and draws the progress that it shows. The screen opens with the first of that, and closes when work
// returns. If the user quits, or the terminal goes away, work's context ends.
func Race(ctx context.Context, o Options, work func(ctx context.Context, show func(race.Progress))) error {
	ctx, cancel := context.WithCancel(ctx)
	updates, finished := make(chan race.Progress, 1), make(chan struct{})
	go func() {
		defer close(finished)
		defer cancel()
		work(ctx, func(p race.Progress) {
			select {
			case <-updates: // a terminal that is slow must not slow the race
			default:
			}
			updates <- p
		})
	}()
	defer func() {
		cancel()
		<-finished
	}()
	select {
	case <-finished:
		return nil
	case first := <-updates:
		return runProgram(ctx, o, func(ctx context.Context, d display, options []tea.ProgramOption) *tea.Program {
			return tea.NewProgram(&raceScreen{ctx: ctx, updates: updates, display: d, progress: first}, options...)
		})
	}
}

// raceScreen is each setting's speed against its memory, beside a list of them.
type raceScreen struct {
	ctx           context.Context
	updates       <-chan race.Progress
	display       display
	width, height int
	progress      race.Progress
}

func (s *raceScreen) Init() tea.Cmd { return tea.Batch(s.listen, s.display.askTerminal()) }

func (s *raceScreen) listen() tea.Msg {
	select {
	case p := <-s.updates:
		return p
	case <-s.ctx.Done():
		return nil
	}
}

func (s *raceScreen) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case race.Progress:
		s.progress = msg
		return s, s.listen
	case tea.WindowSizeMsg:
		s.width, s.height = msg.Width, msg.Height
	case tea.KeyPressMsg:
		if key := msg.String(); key == "q" || key == "ctrl+c" {
			return s, tea.Quit
		}
	default:
		s.display.learn(msg)
	}
	return s, nil
}

func (s *raceScreen) View() tea.View {
	view := tea.NewView(s.display.painter().paint(raceFrame(s.progress, s.width, s.height), fullColor))
	view.AltScreen = true
	return view
}

func raceFrame(p race.Progress, width, height int) []line {
	clock := muted.textf("%s of at most %s ", format.Duration(p.Elapsed), format.Duration(p.Length))
	head := justify(join(1, accent.badge("jitdash tune"), plain.text(p.Stage)), clock, width)
	foot := concat(space(1), accent.text("q"), muted.text(" stop, and print the result so far")).fit(width)
	body := make([]line, max(height-3, 0))
	if settings := p.Result.Settings; len(settings) > 0 {
		// The list's width is fixed, so that the plot stays put as settings enter.
		const narrowList, wideList = 54, 74
		columns, listWidth := raceColumns(settings), wideList
		if width < 2*narrowList {
			columns, listWidth = slices.Delete(columns, 2, 3), min(narrowList, width) // without the interval
		}
		list := newTable(columns, settings, listWidth)
		rows := append([]line{list.header()}, list.rows(settings, -1, len(body)-1)...)
		plot := racePlot(p.Result, width-listWidth, len(body))
		for y := range body {
			body[y] = concat(plot[y].left(width-listWidth), rows[y])
		}
	}
	var hint line
	if p.SomeFailed {
		hint = unsure.text(" Some requests fail and are left out. For a login, give --request-header.").fit(width)
	}
	return fitHeight(slices.Concat([]line{head, hint}, body, []line{foot}), height)
}

// raceMark is the letter that stands for a setting in the plot. It goes by the order of entry, so it never changes.
func raceMark(o *race.Outcome) cell {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	mark := cell{rune(letters[o.Number%len(letters)]), plain | bold}
	switch o.Status {
	case race.Chosen:
		mark.style = accent | bold | inverse // nothing is green until the race is over
	case race.Failed:
		mark.style = bad
	case race.TooBig, race.MayOutgrow, race.Slower, race.Unmeasured:
		mark.style = muted
	}
	return mark
}

func raceColumns(settings []*race.Outcome) []column[*race.Outcome] {
	return []column[*race.Outcome]{
		{title: "  Setting", cell: func(o *race.Outcome) line {
			return join(1, cellRow{raceMark(o)}.line(), plain.text(o.Name))
		}},
		{title: "Time", cell: func(o *race.Outcome) line {
			if o == settings[0] || o.Processes == 0 {
				return nil
			}
			return plain.text(o.ChangeText())
		}},
		{title: "Interval", cell: func(o *race.Outcome) line {
			if o == settings[0] || o.Processes == 0 {
				return nil
			}
			return muted.text(o.IntervalText())
		}},
		{title: "Memory", cell: func(o *race.Outcome) line { return plain.text(o.MemoryText()) }},
		{title: "So far", left: true, cell: raceStatus},
	}
}

func raceStatus(o *race.Outcome) line {
	switch {
	case o.Status == race.Failed:
		return bad.text("failed")
	case o.Live && o.Processes == 0:
		return muted.text("starting")
	case o.Live && o.StillCompiling:
		return unsure.text("compiling")
	case o.Status == race.Chosen:
		return accent.text("leads")
	case o.Status == race.Unmeasured:
		return nil
	}
	return muted.text(string(o.Status))
}

// racePlot draws time upwards and memory to the right, so the best corner is the bottom left.
func racePlot(r race.Result, width, height int) []line {
	const labelWidth, leastWidth, leastHeight = 6, 24, 8
	measured := slices.DeleteFunc(slices.Clone(r.Settings), func(o *race.Outcome) bool { return o.Processes == 0 })
	if width < leastWidth || height < leastHeight || len(measured) < 2 {
		return make([]line, height)
	}
	var sizes, changes []float64
	for _, o := range measured {
		sizes, changes = append(sizes, float64(o.Memory)), append(changes, float64(o.Change))
	}
	columns, rows := width-labelWidth-2, height-3
	limit, across := float64(r.MemoryLimit), scaleOf(sizes).widened(0.1)
	if across.widened(0.4).holds(limit) { // one far off would squeeze the settings together
		across = scaleOf([]float64{across.low, across.high, limit})
	}
	up := scaleOf(changes, []float64{-0.1})

	grid := make([]cellRow, rows)
	for y := range grid {
		grid[y] = newCellRow(columns, ' ')
		if across.holds(limit) {
			grid[y][across.level(limit, columns)] = cell{'┊', unsure}
		}
	}
	for _, o := range slices.Backward(measured) {
		row, x := grid[rows-1-up.level(float64(o.Change), rows)], across.level(float64(o.Memory), columns)
		if taken := row[x].style&inverse != 0; !taken {
			row[x] = raceMark(o)
		}
	}

	var legend line
	if finite(limit) {
		legend = unsure.text("limit " + format.Bytes(limit))
	}
	plot := []line{justify(muted.text(" Ruby time"), legend, width-2)}
	for y, row := range grid {
		label, tick := "", "│"
		if (rows-1-y)%4 == 0 && y > 1 || y == 0 {
			change := up.high - (up.high-up.low)*float64(y)/float64(rows-1)
			label, tick = race.Points(change), "┤"
		}
		plot = append(plot, concat(muted.text(label).right(labelWidth-1), faint.text(tick), row.line()))
	}
	ends := justify(muted.text(format.Bytes(across.low)), muted.text(format.Bytes(across.high)), columns)
	axis := concat(space(labelWidth-1), faint.text("└"), faint.repeat("─", columns))
	return append(plot, axis, concat(space(labelWidth), ends))
}
