package tui

import (
	"fmt"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"jitdash/internal/feed"
	"jitdash/internal/format"
	"jitdash/model"
)

// A status is the feed's newest update, seen at one moment by the wall clock.
type status struct {
	feed.Update
	now time.Time // in the user's zone, with no monotonic reading, which stops while a laptop sleeps
}

// ageStep is how often the data's age is redrawn. Each redraw keeps Bubble Tea ticking for half a second, which
// costs much CPU. So it is longer than the usual time between polls, and a healthy dashboard draws only at a poll.
const ageStep = 20 * time.Second

func (s status) age() time.Duration { return max(s.now.Sub(s.Polled), 0) }

func (s status) report() model.Report { return s.Current(s.now) }

func (s status) retry() line {
	if s.Fault == nil || !s.Fault.RetryAt.After(s.now) {
		return nil
	}
	return muted.text("retrying in " + format.Duration(max(s.Fault.RetryAt.Sub(s.now), time.Second)))
}

// nextChange returns when the passing of time next alters the screen.
func (s status) nextChange() time.Time {
	if len(s.retry()) > 0 {
		return s.now.Add(time.Second)
	}
	next := s.now.Add(ageStep - s.age()%ageStep)
	if !s.Expired(s.now) && !s.FreshUntil.IsZero() && s.FreshUntil.Before(next) {
		return s.FreshUntil
	}
	return next
}

// freshness is the top right corner: whether the data is current, and its age.
func (s status) freshness(r *model.Result) line {
	age := muted.text("just now")
	if s.age() >= ageStep {
		age = muted.text(format.Duration(s.age().Truncate(ageStep)) + " ago")
		age = age.left(max(age.width(), len("just now"))) // so that the rest of the row stays put
	}
	switch {
	case s.Report == nil:
		return nil
	case s.Stale(s.now):
		return join(1, unsure.badge("STALE"), unsure.text(format.Duration(roundLong(s.age()))+" old"))
	case s.View.Paused:
		return join(1, unsure.badge("PAUSED"), age)
	case s.View.Back > 0:
		return join(1, unsure.badge("PAST"), unsure.text(format.Duration(roundLong(s.View.Back))+" back"))
	case s.View.Speed > 0:
		return join(1, accent.textf("▶ %gx", s.View.Speed), muted.text(r.Window.End.In(s.now.Location()).Format("15:04")))
	case s.View.Live:
		return join(1, accent.text("● LIVE"), age)
	}
	return join(1, accent.text("ENDED"), muted.text(r.Window.End.In(s.now.Location()).Format("Jan 2 15:04")))
}

// header is the top row. What does not fit is dropped, the source's name first.
func (s status) header(report model.Report, r *model.Result, split int, past bool, width int) line {
	name := (accent | bold).text(" jitdash")
	var simulated, tabs, groups, window line
	if s.Source.Simulated {
		simulated = unsure.badge("SIMULATED")
	}
	if len(report.Results) > 0 {
		tabs, groups, window = splitTabs(report, split, width/3), groupNames(r, width/6), s.window(r)
		tabs = join(2, tabs, workloadTabs(&report.Results[split], r))
	}
	freshness := s.freshness(r)
	if past {
		freshness = unsure.badge("LAST RESULT")
	}
	right := concat(join(2, simulated, freshness), space(1))
	source := muted.text(s.Source.Name)
	design, briefly := designNames(r)
	left := firstFit(width-right.width()-1,
		join(3, name, tabs, groups, design, window, source),
		join(2, name, tabs, groups, design, window),
		concat(space(1), join(2, tabs, groups, design, window)),
		concat(space(1), join(2, tabs, groups, briefly, window)),
		concat(space(1), join(1, tabs, groups, briefly, window)),
		concat(space(1), join(1, tabs, groups, briefly)),
		concat(space(1), join(2, tabs, groups)),
		concat(space(1), join(2, tabs, window)),
		concat(space(1), tabs))
	return justify(left, right, width)
}

func (s status) window(r *model.Result) line {
	length := format.Duration(roundLong(r.Window.End.Sub(r.Window.Start)))
	if s.View.Length > 0 {
		return accent.text("last " + length)
	}
	return muted.text(length)
}

func groupNames(r *model.Result, nameWidth int) line {
	group := func(color style, g model.Group) line {
		name := (color | bold).text(g.Title()).elide(nameWidth)
		if r.Baseline.Hosts+r.Candidate.Hosts == 0 { // none has been counted yet
			return name
		}
		return join(1, name, muted.textf("(%d)", g.Hosts))
	}
	if r.Alone() {
		return group(candidate, r.Candidate)
	}
	return join(1, group(baseline, r.Baseline), muted.text("vs"), group(candidate, r.Candidate))
}

// splitTabs names the splits and arms, and marks those that need a look.
func splitTabs(report model.Report, current, width int) line {
	marks := map[model.Standing]line{model.Worse: (bad | bold).text("✕"), model.Unknown: (unsure | bold).text("?")}
	var tabs []line
	for i, r := range report.Results {
		_, value, _ := strings.Cut(format.Split(r.Split), "=") // a split has one label
		name := join(1, plain.text(value), plain.text(r.Arm)).elide(width / 2).String()
		switch {
		case r.Name() == "":
		case i == current:
			tabs = append(tabs, (accent | bold).text("["+name+"]"))
		default:
			tabs = append(tabs, concat(muted.text(name), marks[r.Verdict.State]).onClick(func(a *app) tea.Cmd {
				a.result = r.Name()
				return nil
			}))
		}
	}
	if all := join(1, tabs...); all.width() <= width || len(tabs) <= current {
		return all
	}
	return join(1, tabs[current], concat(muted.textf("%d/%d", current+1, len(tabs)), marks[report.State()]))
}

// workloadTabs says whether the web or its jobs are on show, if there are both. It marks jobs that object.
func workloadTabs(web, shown *model.Result) line {
	if web.Jobs == nil {
		return nil
	}
	if shown.Beside {
		return join(1, muted.text("web").onClick(pressing('J')), (accent | bold).text("[jobs]"))
	}
	jobs := muted.text("jobs")
	if i := slices.IndexFunc(web.Blocking(), model.Finding.IsOfJobs); i >= 0 {
		jobs = (styleOf(web.Blocking()[i].Standing) | bold).text("jobs!")
	}
	return join(1, (accent | bold).text("[web]"), jobs.onClick(pressing('J')))
}

// verdict words a state. Having no verdict while the data loads is no cause for alarm.
func (s status) verdict(state model.Standing) (headline string, color style) {
	loading := s.Fault == nil && (s.Report == nil || s.Progress != nil && !s.Expired(s.now))
	if loading && (state == "" || state == model.Unknown) {
		return "LOADING", muted
	}
	return state.Headline(), styleOf(state)
}

// banner is the verdict and its first reason, on two rows at most.
func (s status) banner(r *model.Result, width int) []line {
	var reason line
	switch {
	case len(r.Verdict.Reasons) > 0:
		reason = bold.text(r.Verdict.Why())
	case s.Fault != nil:
		reason = bold.text(s.Trouble(s.now))
	case s.Report == nil:
		reason = muted.text("no numbers yet")
	}
	headline, color := s.verdict(r.Verdict.State)
	prefix := concat(space(1), color.badge(headline), space(1))
	if r.Beside {
		prefix = concat(prefix, muted.text("jobs alone: "))
	}
	room := width - 1 - prefix.width()
	rows := wrapBeside(prefix, join(2, reason, s.retry()), width-1)
	if len(rows) <= 2 {
		return rows
	}
	parts := append(reason.wrap(room), nil) // the notes screen has the whole reason
	rest := join(1, parts[1:]...).fit(room - s.retry().width() - 2)
	return []line{concat(prefix, parts[0]), concat(space(prefix.width()), join(2, rest, s.retry()))}
}

// progress is a bar for whatever the verdict waits for, or nil.
func (s status) progress(r *model.Result, width int) line {
	width = min(width-2, 80)
	p := r.Progress
	switch {
	case s.Progress != nil && s.Report != nil:
		return concat(space(1), progressBar(s.Progress, width))
	case p == nil:
		return nil
	}
	label, left := accent.text("to a verdict"), muted.text("about "+format.Roughly(p.Left)+" left")
	if p.WarmingUp {
		label, left = accent.text("warming up"), muted.text(format.Duration(p.Left)+" left")
	}
	done := p.Past.Seconds() / (p.Past + p.Left).Seconds()
	return concat(space(1), join(1, label.left(len(" KEEP WATCHING ")), accent.gauge(done, width-34), left))
}

func progressBar(p *feed.Progress, width int) line {
	share := muted.textf("%3d%%", scale{0, 1}.level(p.Done, 101))
	label := muted.text(p.Label).fit(width / 2)
	return join(1, label, accent.gauge(p.Done, width-label.width()-share.width()-2), share)
}

// waiting fills the screen until there are numbers.
func (s status) waiting(width, height int) []line {
	inner := min(width-boxWidth, 100)
	switch {
	case s.Fault != nil:
		text := faultLines(s.Fault.Summary, s.Fault.Detail, inner)
		title := (unsure | bold).text(s.Source.Name).elide(inner - 4)
		frame := box{title: title, border: unsure, status: hint{"r", "retries now"}.line()}
		if len(s.Choices) > 0 {
			frame.note = hint{"o", "picks the groups"}.line()
		}
		if len(text)+boxHeight > height {
			frame.legend = hint{"6", "shows all"}.line()
		}
		return centered(frame.draw(text, inner+boxWidth, min(len(text)+boxHeight, height)), width, height)
	case s.Progress != nil:
		return centered([]line{progressBar(s.Progress, min(inner, 70))}, width, height)
	}
	return centered([]line{join(1, muted.text("waiting for"), plain.text(s.Source.Name).elide(inner-12))}, width, height)
}

// tooSmall shows the verdict and the size that the dashboard needs.
func (s status) tooSmall(report model.Report, width, height int) []line {
	headline, color := s.verdict(report.State())
	color |= bold
	need := fmt.Sprintf("%dx%d", minWidth, minHeight)
	cut := headline[:min(width, len(headline))]
	verdict := firstFit(width, color.badge(headline), color.text(headline), color.text(cut))
	size := firstFit(width, muted.text("needs "+need), muted.text(need))
	var simulated line
	if s.Source.Simulated {
		simulated = firstFit(width, unsure.text("SIMULATED"))
	}
	if height == 1 {
		return []line{joinFit(width, 1, verdict, size, simulated)}
	}
	return centered([]line{verdict, size, simulated}, width, height)
}
