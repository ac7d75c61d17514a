package tui

import (
	"slices"
	"strings"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/result"
	"jitdash/model"
)

// A timePage is a page whose charts share a time cursor.
type timePage struct {
	page
	point int // of the timeline; noCursor follows the newest
}

func (p *timePage) cursor(s screenData) int {
	if p.point == noCursor || p.point >= s.result.Timeline.Points {
		return s.result.Timeline.Points - 1
	}
	return p.point
}

func (p *timePage) press(s screenData, k tea.KeyPressMsg) action {
	switch {
	case key.Matches(k, keyLeft):
		p.point = max(p.cursor(s)-1, 0)
	case key.Matches(k, keyRight):
		p.point = p.cursor(s) + 1
		if p.point >= s.result.Timeline.Points-1 {
			p.point = noCursor
		}
	}
	return p.page.press(s, k)
}

func (p *timePage) hints() []hint { return []hint{{"←→", "time"}, {"↑↓", "scroll"}} }

func at(values []float64, point int) model.Number {
	if point < 0 || point >= len(values) {
		return result.Missing
	}
	return model.Number(values[point])
}

// readout formats the figures under the time cursor.
func readout(s screenData, point int, figures ...line) line {
	if point < 0 {
		return nil
	}
	return joinFit(s.width-1, 2, slices.Insert(figures, 0, accent.text(" ┊ "+s.clock(s.timeOf(point))))...)
}

func absent(s screenData, name string) []line {
	message := []line{plain.text(name).elide(s.width - 2), muted.text("has no figures in this window")}
	return centered(message, s.width, s.height)
}

// detail is one comparison in full.
type detail struct {
	timePage
	figureKey figureKey
}

func newDetail(figureKey figureKey, point int) *detail {
	d := &detail{figureKey: figureKey}
	d.point, d.content = point, d.lines
	return d
}

func (d *detail) focus(s screenData) *model.Comparison { return d.figureKey.in(s) }

// refocus turns a detail of a time to the time and statistic that the user has just chosen.
func (d *detail) refocus(from, to figure.Key) {
	if !slices.Contains(timeMeasures, d.figureKey.measure) {
		return
	}
	d.figureKey.measure = to.Measure
	if from.Stat != to.Stat {
		d.figureKey.stat = to.Stat
	}
}

func (d *detail) hints() []hint {
	return append(d.timePage.hints(), hint{"e", "PromQL"}, hint{"y", "copy it"}, hint{"p", "percentile"})
}

func (d *detail) lines(s screenData) []line {
	c := d.focus(s)
	if c == nil {
		return absent(s, d.figureKey.String())
	}
	point := d.cursor(s)
	summary := []line{
		change(c), comparisonWord(c), beforeAfter(s, c, 1), interval(c), namedRawChange(c, s.width), muted.text(c.Remark),
	}
	if s.result.Alone() {
		summary = []line{beforeAfter(s, c, 1)}
	}
	rows := []line{
		rule(heading(c), muted.text(c.Method), s.width),
		concat(space(1), joinFit(s.width-2, 2, summary...)),
		comparisonReadout(s, c, point),
	}
	height := max(s.height-4, 8) // with the summary, the readout and the count of what is below
	if s.wide() {
		height = max(height*3/5, min(height, 14))
	} else {
		height = max(height/2, min(height, 14))
	}
	for charts := range slices.Chunk(chartsOf(s, c, point), chartsPerRow(s)) {
		rows = append(rows, chartRow(s, charts, height)...)
	}
	return slices.Concat(rows, statistics(s, c), distribution(s, c.Distribution), provenance(s, c))
}

// statistics lists the mean and the percentiles of a time together.
func statistics(s screenData, c *model.Comparison) []line {
	var rows []*model.Comparison
	for _, stat := range slices.Concat([]figure.Stat{figure.Mean}, percentiles) {
		if other := (figureKey{c.Measure, stat, c.RouteName()}).in(s); other != nil {
			rows = append(rows, new(*other))
			rows[len(rows)-1].Route = nil // so that it is named by its label
		}
	}
	if len(rows) < 2 {
		return nil
	}
	t := comparisonTable(s, "", rows)
	return append([]line{t.header()}, t.rows(rows, noCursor, len(rows))...)
}

func comparisonReadout(s screenData, c *model.Comparison, point int) line {
	then := model.Comparison{Change: at(c.Trend.Change, point), Low: at(c.Trend.Low, point), High: at(c.Trend.High, point)}
	before, after := liveTrends(c)
	if s.result.Alone() {
		return readout(s, point, plain.value(at(after, point), c.Unit))
	}
	return readout(s, point,
		join(1, baseline.text(s.result.Baseline.Title()).elide(titleWidth), plain.value(at(before, point), c.Unit)),
		join(1, candidate.text(s.result.Candidate.Title()).elide(titleWidth), plain.value(at(after, point), c.Unit)),
		join(1, muted.text("so far"), plain.text(then.ChangeText())), interval(&then))
}

// provenance says how a figure was obtained. Its queries have no border or
// indent, so that a selection made with the mouse can be pasted as it is.
func provenance(s screenData, c *model.Comparison) []line {
	title := rule("How it was obtained", nil, s.width)
	rows := slices.Concat([]line{title}, namedValue("method", plain.text(c.Method), s.width))
	if c.Remark != "" {
		rows = append(rows, namedValue("remark", plain.text(c.Remark), s.width)...)
	}
	rows = append(rows, rule("PromQL", hint{"y", "copies it"}.line(), s.width))
	if len(c.Queries) == 0 {
		return append(rows, muted.text(" no query stands behind this row"))
	}
	for i, query := range c.Queries {
		if i > 0 {
			rows = append(rows, nil)
		}
		for text := range strings.Lines(query) {
			rows = append(rows, plain.text(strings.TrimSpace(text)).wrap(s.width)...)
		}
	}
	return rows
}

// queryPage shows the PromQL of a comparison and nothing else.
type queryPage struct {
	page
	figureKey figureKey
}

func newQueryPage(figureKey figureKey) *queryPage {
	q := &queryPage{figureKey: figureKey}
	q.content = func(s screenData) []line {
		if c := q.focus(s); c != nil {
			return append([]line{bold.text(" " + heading(c)).fit(s.width)}, provenance(s, c)...)
		}
		return absent(s, figureKey.String())
	}
	return q
}

func (q *queryPage) focus(s screenData) *model.Comparison { return q.figureKey.in(s) }
