package tui

import (
	"context"
	"os"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"jitdash/internal/compare/figure"
	"jitdash/internal/feed"
	"jitdash/model"
)

// app is the root of the dashboard. It routes messages; each screen owns its cursor.
type app struct {
	ctx     context.Context
	feed    feed.Feed
	clock   func() time.Time
	status  status
	display display

	jobControl bool // a shell can resume the program after ctrl-z
	suspended  bool // the process has stopped itself
	clicks     bool // the terminal reports them, in place of selecting text

	width, height int
	tabs          []screen
	tab           int
	stack         []screen // opened above the tab, the top one last
	result        string   // the name of the one on show
	past          bool     // the last result of a comparison that has ended is shown, in place of the present
	jobs          bool     // its jobs are shown in its place, where it has them
	timeStat      figure.Key
	whole         time.Duration // the experiment's length, when it was last shown whole

	alerter alerter
	notice  notice
	painter painter
	body    paintedBody
	rows    []line // of the frame on show, for clicks
}

// A notice is a message in the footer, until the next key or until it expires.
type notice struct {
	text    line
	expires time.Time
}

type (
	tickMsg   struct{}
	noticeMsg line
)

func newApp(ctx context.Context, f feed.Feed, d display, clock func() time.Time, zone *time.Location) *app {
	return &app{
		ctx: ctx, feed: f, clock: clock, display: d, painter: d.painter(),
		status: status{now: clock().Round(0).In(zone)},
		tabs: []screen{
			newOverview(), newRoutes(), newHosts(), &page{content: jitContent}, newEvents(), &page{content: notesContent},
			armsScreen{},
		},
	}
}

const notesTab, armsTab = 5, 6

// openTabs counts the tabs that there are now. The last is only for arms.
func (a *app) openTabs() int {
	if r := a.report(); len(r.Results) > 0 && r.Results[0].Arm != "" {
		return armsTab + 1
	}
	return armsTab
}

// followTabs opens the ranking of arms when it appears, and leaves it when it goes.
func (a *app) followTabs(before int) {
	if a.openTabs() > before && a.tab == 0 {
		a.tab = armsTab
	} else if a.tab >= a.openTabs() {
		a.tab = 0
	}
}

func (a *app) Init() tea.Cmd { return tea.Batch(a.listen(), a.display.askTerminal()) }

// listen waits for an update, or for the wall clock to alter the screen. It
// reads that clock every second, because a timer sleeps when the machine does.
func (a *app) listen() tea.Cmd {
	ctx, f, clock, due := a.ctx, a.feed, a.clock, a.status.nextChange()
	return func() tea.Msg {
		ticker := time.NewTicker(time.Second)
		defer ticker.Stop()
		updates := f.Updates()
		for {
			select {
			case <-ctx.Done():
				return nil
			case update, open := <-updates:
				if !open {
					return tea.Quit()
				}
				return update
			case <-ticker.C:
				if !clock().Round(0).Before(due) {
					return tickMsg{}
				}
			}
		}
	}
}

func (a *app) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	a.status.now = a.clock().Round(0).In(a.status.now.Location())
	switch msg := msg.(type) {
	case feed.Update:
		a.receive(msg)
		return a, tea.Batch(a.listen(), a.ring())
	case tickMsg:
		if _, why := a.top().(*whyScreen); why || a.tab == notesTab { // they repeat how long the data has been stale
			a.body = paintedBody{}
		}
		return a, tea.Batch(a.listen(), a.ring())
	case tea.KeyPressMsg:
		a.notice, a.alerter.crash, a.body = notice{}, "", paintedBody{}
		return a, a.press(msg)
	case tea.MouseClickMsg, tea.MouseWheelMsg:
		a.notice, a.body = notice{}, paintedBody{}
		return a, a.mouse(msg.(tea.MouseMsg).Mouse())
	case os.Signal:
		return a, a.signalled(msg)
	case tea.PasteMsg:
		if f := a.typing(); f != nil {
			f.text, a.body = f.text+msg.Content, paintedBody{}
		}
	case noticeMsg:
		a.notify(line(msg))
	case tea.WindowSizeMsg:
		a.width, a.height = msg.Width, msg.Height
	default:
		if a.display.learn(msg) {
			a.repaint()
		}
	}
	return a, nil
}

func (a *app) repaint() { a.painter, a.body = a.display.painter(), paintedBody{} }

func (a *app) receive(update feed.Update) {
	if update.Polled.IsZero() {
		update.Report = nil // of a first poll that failed: the fault's details are worth more
	}
	previous, tabs := a.status.Update, a.openTabs()
	a.status.Update = update
	if _, title := a.lastResult(); title == "" {
		a.past = false
	}
	a.followTabs(tabs)
	if update.Notice != "" && update.Notice != previous.Notice {
		a.notify(plain.text(update.Notice))
	}
	_, picking := a.top().(*picker)
	if update.MustChoose && !previous.MustChoose && len(update.Choices) > 0 && !picking {
		a.stack, picking = append(a.stack, newPicker()), true
	}
	loaded := update.Progress == nil && previous.Progress != nil
	if picking || loaded || update.Report == nil || update.Report != previous.Report || update.Fault != previous.Fault {
		a.body = paintedBody{}
	}
}

func (a *app) ring() tea.Cmd {
	if a.alerter.observe(a.status) {
		return tea.Raw("\a")
	}
	return nil
}

func (a *app) notify(text line) { a.notice = notice{text, a.status.now.Add(8 * time.Second)} }

func (a *app) top() screen {
	if len(a.stack) > 0 {
		return a.stack[len(a.stack)-1]
	}
	return a.tabs[a.tab]
}

// typing returns the filter that is being typed into, or nil.
func (a *app) typing() *filter {
	if f, ok := a.top().(filterer); ok && f.rowFilter().typing {
		return f.rowFilter()
	}
	return nil
}

// shown returns the index and the result of the split or arm on show: at first, the
// leading arm of the first split. The result is empty while there is none.
func (a *app) shown(report model.Report) (int, *model.Result) {
	if len(report.Results) == 0 {
		return 0, &model.Result{}
	}
	names := []string{a.result}
	if arms := armsBeside(report, &report.Results[0]); arms != nil {
		names = append(names, arms[0].Name())
	}
	for _, name := range names {
		if i := slices.IndexFunc(report.Results, func(r model.Result) bool { return r.Name() == name }); i >= 0 {
			return i, &report.Results[i]
		}
	}
	return 0, &report.Results[0]
}

// workload returns a result or its jobs, whichever is on show. The arms are ranked by the one verdict.
func (a *app) workload(r *model.Result) *model.Result {
	if a.jobs && r.Jobs != nil && a.tab != armsTab {
		return r.Jobs
	}
	return r
}

func (a *app) screenData() screenData {
	report := a.report()
	_, r := a.shown(report)
	arms := armsBeside(report, r)
	r = a.workload(r)
	for i := range arms {
		arms[i] = withLiveFigures(arms[i])
	}
	const headerAndFooter = 2
	banner := a.banner(r)
	return screenData{
		result: withLiveFigures(r), arms: arms, source: a.status.Source, fault: a.status.Fault, choices: a.status.Choices,
		timeStat: nearestOffered(r, a.timeStat), zone: a.status.now.Location(), ascii: a.display.charset != unicodeSet,
		braille: a.display.charset == unicodeSet && !a.display.console, tints: a.painter.tints(),
		withheld: a.status.Stale(a.status.now) || a.status.Progress != nil,
		width:    a.width, height: a.height - headerAndFooter - len(banner),
		headline: strings.Join(strings.Fields(join(1, banner...).String()), " "),
	}
}
