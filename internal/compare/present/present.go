// Package present has every sentence about a result, made from codes and evidence,
// and the words in which the screen and the reports name a standing. It decides nothing.
package present

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"time"

	"jitdash/internal/compare/estimate"
	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/notes"
	"jitdash/internal/format"
)

const baseline, candidate = fleet.Baseline, fleet.Candidate

// Sides names the sides, as the JSON report does.
var Sides = [2]string{"baseline", "candidate"}

// Words speaks of one comparison.
type Words struct {
	notes.Case
	vocabulary
}

// For returns the words for a comparison.
func For(c notes.Case) Words {
	names := [2]string{c.Baseline.Name, c.Candidate.Name}
	v := sideBySide(names)
	if !c.Design.Running(baseline) {
		v = beforeAndAfter
	}
	for side, given := range c.PeriodNames {
		v.Names[side] = cmp.Or(given, v.Names[side])
	}
	return Words{c, v}
}

// vocabulary is how the sides of one design are spoken of.
type vocabulary struct {
	Names   [2]string // of the groups in the result
	titles  [2]string // "No data from …"
	roles   [2]string // "2 restarts …"
	of      [2]string // "3 hosts…"
	other   string    // introduces the baseline's figure, in brackets after the candidate's
	never   [2]string // "No data …", of a side that lies in the past
	restart string    // the flag that starts the comparison anew
}

func sideBySide(names [2]string) vocabulary {
	v := vocabulary{Names: names, other: "baseline", restart: "--since"}
	for side, name := range Sides {
		v.titles[side], v.roles[side] = cmp.Or(names[side], "the "+name), "in the "+name
		v.of[side] = " of " + v.titles[side]
	}
	return v
}

var beforeAndAfter = vocabulary{
	Names: [2]string{"before", "after"}, titles: [2]string{"the hosts", "the hosts"},
	roles: [2]string{"before the deploy", "after the deploy"}, never: [2]string{"before the deploy"},
	other: "was", restart: "--deploy",
}

// clock spells a moment.
func (w Words) clock(t time.Time) string { return t.In(cmp.Or(w.Zone, time.UTC)).Format("15:04 MST") }

// wholePercent spells the size of a share, without its sign.
func wholePercent(share float64) string { return count(math.Abs(share)*100) + "%" }

// percentSetting spells a share that the user chose, with all its digits.
func percentSetting(share float64) string { return fmt.Sprintf("%.4g%%", share*100) }

func count(n float64) string       { return format.Value(n, figure.Count) }
func ratio(share float64) string   { return format.Value(share, figure.Ratio) }
func seconds(value float64) string { return format.Value(value, figure.Seconds) }
func crashes(n float64) string     { return format.Count(int(n), "crash", "crashes") }

func duration(seconds float64) time.Duration { return time.Duration(seconds) * time.Second }

// roughly spells a forecast with no more precision than it has.
func roughly(d time.Duration) string {
	switch {
	case d >= 90*time.Minute:
		d = d.Round(time.Hour)
	case d >= 15*time.Minute:
		d = d.Round(5 * time.Minute)
	case d >= time.Minute:
		d = d.Round(time.Minute)
	}
	return format.Duration(d)
}

// Roughly spells a forecast as the sentences do.
func Roughly(d time.Duration) string { return roughly(d) }

// someNames lists the first few hosts or routes.
func someNames(names []string) string {
	const most = 3
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

// higherOrLower spells a change: "17% lower".
func higherOrLower(e estimate.Estimate) string {
	switch change, _, _ := e.Relative(); {
	case change >= 9.5:
		return count(change+1) + " times as high"
	case math.Abs(change) < 0.005:
		return "level"
	case change < 0:
		return wholePercent(change) + " lower"
	default:
		return wholePercent(change) + " higher"
	}
}
