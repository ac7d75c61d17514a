package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/result"
	"jitdash/internal/format"
	"jitdash/internal/show/chart"
	"jitdash/model"
)

// A plot is a chart of the page, with what is written above and below it. Both of those are HTML.
type plot struct {
	chart.Chart
	readings, keys string
}

func newPlot(title string, t model.Timeline, end time.Time) *plot {
	length := min(t.Interval*time.Duration(t.Points), end.Sub(t.Start))
	return &plot{Chart: chart.Chart{Title: format.Plain(title), Start: t.Start, Interval: t.Interval, Length: length}}
}

// line adds a line and its key, unless it has no values.
func (p *plot) line(name string, line chart.Line) {
	if slices.ContainsFunc(line.Values, known) {
		p.Lines, p.keys = append(p.Lines, line), p.keys+tag("span", "key "+line.Class, name)
	}
}

// html returns "" for a chart of nothing.
func (p *plot) html() string {
	svg := p.SVG()
	if svg == "" {
		return ""
	}
	return "<figure><figcaption>" + tag("b", "", p.Title) + p.readings + "</figcaption>\n" + svg +
		"\n<div class=\"keys\">" + p.keys + "</div></figure>\n"
}

// lineStyles is how many candidates the style sheet tells apart.
const lineStyles = 6

func armClass(i int) string { return fmt.Sprint("arm", i%lineStyles) }

// marks returns the moments to mark on the charts of some results, and their keys.
func marks(results ...model.Result) (all []chart.Mark, keys string) {
	add := func(class, name string, at time.Time, r model.Result) {
		mark := chart.Mark{Class: class, Time: at}
		if at.After(r.Timeline.Start) && !slices.Contains(all, mark) {
			all, keys = append(all, mark), keys+tag("span", "key "+class, name+" "+clock(at, r.Window))
		}
	}
	for _, r := range results {
		for _, m := range r.Milestones() {
			add("milestone", m.Name, m.Time, r)
		}
		if r.Ended != nil {
			add("milestone", "last change", r.Ended.Since, r)
		}
		add("onset", strings.TrimSpace(r.Arm+" trouble began"), r.Onset(), r)
	}
	return all, keys
}

// panel draws one figure of the baseline and of every arm, under its change. It has one scale in all splits.
func (p illustrated) panel(arms []model.Result, key figure.Key, title string) string {
	first := arms[0].Figure(key, "")
	if first == nil {
		return ""
	}
	var levels [][]float64
	for _, r := range p.report.All() {
		if c := r.Figure(key, ""); c != nil && r.Beside == arms[0].Beside {
			shown := fewer(corrected(*c))
			levels = append(levels, shown[:]...)
		}
	}
	plot := newPlot(cmp.Or(title, p.section(arms[0]).label(*first)), arms[0].Timeline, arms[0].Window.End)
	plot.Axis, plot.Narrow = chart.Levels(first.Unit, levels...), true
	plot.Interval *= time.Duration(pointsTogether(arms[0].Timeline.Points))
	plot.Marks, _ = marks(arms...)
	plot.line(withValue(arms[0].Baseline.Title(), first.Baseline, first.Unit),
		chart.Line{Class: "baseline", Values: fewer(corrected(*first))[0]})
	for i, r := range arms {
		if c := r.Figure(key, ""); c != nil {
			plot.readings += reading(r, *c)
			plot.line(withValue(candidateName(r, *c), c.Candidate/model.Number(c.HostRatio()), c.Unit),
				chart.Line{Class: armClass(i), Values: fewer(corrected(*c))[1]})
		}
	}
	if arms[0].Alone() {
		plot.keys = "" // there is one line, and its figure is above it
	}
	return plot.html()
}

func withValue(name string, n model.Number, unit figure.Unit) string {
	if !n.Known() {
		return name
	}
	return name + " " + value(n, unit)
}

// corrected returns a figure's lines without what is due to the hosts, so that the gap between them is the change.
func corrected(c model.Comparison) [2][]float64 {
	candidate := slices.Clone(c.Trend.Levels[1])
	for i := range candidate {
		candidate[i] /= c.HostRatio()
	}
	return [2][]float64{c.Trend.Levels[0], candidate}
}

func candidateName(r model.Result, c model.Comparison) string {
	if r.Alone() {
		return "Fleet"
	}
	if c.Adjusted() {
		return r.Candidate.Title() + " (corrected)"
	}
	return r.Candidate.Title()
}

// pointsTogether returns how many points a panel draws as one, so that its lines are not a blur.
func pointsTogether(points int) int { return max((points+39)/40, 1) }

// fewer averages neighbouring points, for a panel.
func fewer(levels [2][]float64) (means [2][]float64) {
	for side, values := range levels {
		for some := range slices.Chunk(values, pointsTogether(len(values))) {
			sum, n := 0.0, 0.0
			for _, v := range some {
				if known(v) {
					sum, n = sum+v, n+1
				}
			}
			means[side] = append(means[side], sum/n)
		}
	}
	return means
}

// reading gives a change with its word and its interval, as HTML.
func reading(r model.Result, c model.Comparison) string {
	html := `<div class="reading">`
	if r.Alone() {
		html += tag("strong", "", value(c.Candidate, c.Unit)) + " "
		return html + tag("span", colour(r, c), ownStanding(c)) + "</div>"
	}
	if r.Arm != "" {
		html += tag("span", "", r.Arm) + " "
	}
	if c.Change.Known() {
		html += tag("strong", colour(r, c), c.ChangeText()) + " "
	}
	html += tag("span", colour(r, c), standing(c))
	if hasInterval(&c) {
		html += tag("small", "", c.IntervalText())
	}
	return html + "</div>"
}

// colour returns the class of a figure. Those behind CANNOT TELL may be old, so none of them is green.
func colour(r model.Result, c model.Comparison) string {
	_, shown := c.Word()
	if r.Verdict.State == model.Unknown && !shown.NeedsAttention() {
		shown = model.NotJudged
	}
	return string(shown)
}

// row sets panels side by side under a heading, and reports whether there were any.
func (p illustrated) row(heading string, arms []model.Result, panels []string) bool {
	html := strings.Join(panels, "")
	if html == "" {
		return false
	}
	if heading != "" {
		p.heading(heading)
	}
	p.WriteString(`<div class="panels">` + html + "</div>\n")
	if _, keys := marks(arms...); keys != "" {
		p.WriteString(`<div class="keys">` + keys + "</div>\n")
	}
	return true
}

// settling draws the deciding change as it stood at each time, if it has a confidence interval.
func (p illustrated) settling(arms []model.Result) {
	var reach [][]float64
	for _, r := range p.report.All() {
		if c := r.Deciding(); hasInterval(c) {
			// The first intervals are wide, and would flatten the rest.
			late := len(c.Trend.Low) * 3 / 4
			reach = append(reach, c.Trend.Change, c.Trend.Low[late:], c.Trend.High[late:])
		}
	}
	plot := newPlot("", arms[0].Timeline, arms[0].Window.End)
	plot.Axis = chart.Changes(reach...)
	for i, r := range arms {
		if c := r.Deciding(); hasInterval(c) {
			plot.Title = p.section(r).label(*c) + ": the change so far"
			plot.line(r.Candidate.Title()+" "+c.ChangeText(),
				chart.Line{Class: armClass(i), Values: c.Trend.Change, Low: c.Trend.Low, High: c.Trend.High})
			plot.keys += tag("span", "key band "+armClass(i), "confidence interval "+c.IntervalText())
		}
	}
	p.wide(plot, arms...)
}

// wide adds a chart that stands alone, with the marks of some results.
func (p illustrated) wide(plot *plot, results ...model.Result) {
	var keys string
	plot.Marks, keys = marks(results...)
	plot.keys += keys
	p.WriteString(plot.html())
}

// evidence draws what shows a cause, and marks when that began.
func (p illustrated) evidence(r model.Result, cause result.Cause) {
	e := cause.Evidence
	if e == nil {
		return
	}
	title, candidate := plainName(e.Comparison, e.Jobs || r.Workload == "jobs"), candidateName(r, e.Comparison)
	switch {
	case e.Limit > 0:
		title, candidate = "Memory of "+e.Of, "in use"
	case e.Of != "":
		title += " of " + e.Of
	case e.Stat == figure.Events:
		title += " so far"
	case e.Jobs:
		title += ", background jobs"
	}
	plot, levels := newPlot(title, e.Timeline, r.Window.End), corrected(e.Comparison)
	plot.line(r.Baseline.Title(), chart.Line{Class: "baseline", Values: levels[0]})
	plot.line(candidate, chart.Line{Class: armClass(p.armIndex(r)), Values: levels[1]})
	var limit []float64
	if e.Limit > 0 {
		limit = slices.Repeat([]float64{e.Limit}, e.Timeline.Points)
		plot.line("limit "+format.Bytes(e.Limit), chart.Line{Class: "limit", Values: limit})
	}
	plot.Axis = chart.Levels(e.Unit, levels[0], levels[1], limit)
	r.Checks = []model.Finding{cause.Finding} // so that only its own beginning is marked
	p.wide(plot, r)
}

// armIndex returns a result's place among the arms of its split, which gives it its colour.
func (p illustrated) armIndex(r model.Result) int {
	arms := where(p.report.All(), func(other model.Result) bool { return sameSplit(r, other) })
	return max(slices.IndexFunc(arms, func(other model.Result) bool { return other.Arm == r.Arm }), 0)
}

// compiledCode draws how the JIT's code has grown, on one scale for all results.
func (p illustrated) compiledCode(r model.Result) {
	code := func(r model.Result, g model.JITGroup) []float64 {
		values := slices.Repeat([]float64{math.NaN()}, r.Timeline.Points)
		if i := slices.IndexFunc(g.Stats, func(stat model.JITStat) bool { return stat.Name == "code" }); i >= 0 {
			copy(values, g.Stats[i].Trend)
		}
		return values
	}
	levels := [][]float64{{0}}
	for _, other := range p.report.All() {
		levels = append(levels, code(other, other.JIT.Baseline), code(other, other.JIT.Candidate))
	}
	plot := newPlot("Compiled code of a typical worker", r.Timeline, r.Window.End)
	plot.Axis = chart.Levels(figure.Bytes, levels...)
	plot.line(r.Baseline.Title(), chart.Line{Class: "baseline", Values: code(r, r.JIT.Baseline)})
	plot.line(p.section(r).sideName(1), chart.Line{Class: armClass(p.armIndex(r)), Values: code(r, r.JIT.Candidate)})
	p.wide(plot, r)
}

func known(v float64) bool { return model.Number(v).Known() }
