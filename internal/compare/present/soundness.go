package present

import (
	"fmt"
	"math"
	"strings"

	"jitdash/internal/compare/judge"
	"jitdash/internal/format"
)

// The sentences of this file are for the checks on whether the data is sound.

func sayQueries(_ Words, c judge.Check) (_, _ string) { return strings.Join(c.Names, "; "), "" }

func sayData(w Words, c judge.Check) (_, _ string) {
	what := map[judge.Cause]string{
		judge.NoSamples: "data", judge.NoTraffic: "traffic",
		judge.NoTimings: strings.Replace(timeLabels[w.Deciding], "Total", "total", 1) + " time",
	}[c.Cause]
	switch {
	case w.never[c.Side] != "":
		return "No " + what + " " + w.never[c.Side], ""
	case c.Length > 0:
		return fmt.Sprintf("No %s from %s for %s", what, w.titles[c.Side], format.Duration(c.Length)), ""
	}
	return strings.TrimSpace(fmt.Sprintf("No %s from %s %s", what, w.titles[c.Side], w.Sides[c.Side].Selector)), ""
}

// needed names the data of each check of a guardrail's data, and how to get it back.
var needed = map[judge.Code]struct{ what, fix string }{
	judge.TimingData: {"usable timings", "Restart a host whose sum is NaN, and keep _sum and _count when relabelling"},
	judge.ErrorData:  {"error counts", "Every host needs a status on its requests: run the same exporter on all"},
	judge.MemoryData: {"memory figures", "Every host needs the same memory metric: see that its exporter is scraped"},
	judge.CrashData:  {"crash counts", "Every host needs the same counter of crashes, such as the probe's"},
}

func sayLapse(w Words, c judge.Check) (_, _ string) {
	data := needed[c.Code]
	if c.Cause == judge.SomeHosts {
		return "No " + data.what + " from " + someNames(c.Names), data.fix
	}
	return fmt.Sprintf("No %s from %s for %s", data.what, w.titles[c.Side], format.Duration(c.Length)), data.fix
}

func saySameCounters(_ Words, c judge.Check) (_, _ string) {
	return "Both groups read the same counters: " + someNames(c.Names),
		"Two Services or jobs may select the same pods. Tell the groups apart by a label of the pods themselves"
}

func sayCountersJump(_ Words, c judge.Check) (_, _ string) {
	return "Counters jump between workers on " + someNames(c.Names),
		"Each scrape reaches one worker's own counters. Give the workers a shared store, as prometheus-client's " +
			"DirectFileStore is, or use the probe; then start afresh with --since"
}

func sayHoles(w Words, c judge.Check) (_, _ string) {
	if c.Standing == judge.Waiting {
		return "The data has only just come back: needs " + format.Duration(c.Length) + " more", ""
	}
	return fmt.Sprintf("No data from %s for %s of the window", w.titles[candidate], format.Duration(c.Length)),
		"What it did then is unknown: find the cause, and start afresh with " + w.restart
}

func sayCoverage(w Words, c judge.Check) (_, _ string) {
	const fix = "Send both groups the same traffic, or leave routes out with --ignore-route"
	switch c.Cause {
	case judge.OnlyLeftOut:
		return "Only health checks or left-out routes reach " + w.titles[c.Side], "Check that the proxy sends it traffic"
	case judge.OtherWork:
		return "The few requests of " + w.titles[candidate] + " may be only health checks",
			"They are far too quick to be the same requests. Check that the proxy sends it traffic"
	}
	return fmt.Sprintf("%s of the baseline's requests are not compared", wholePercent(c.Amount)),
		fmt.Sprintf("Few or no requests for %s reached %s lately. %s", someNames(c.Names), w.titles[candidate], fix)
}

func sayJIT(w Words, _ judge.Check) (_, _ string) {
	return "The JIT is off in " + w.titles[candidate] + ", as in the baseline",
		"Turn it on there alone, with RUBY_YJIT_ENABLE=1, and see that this Ruby was built with it"
}

// Coverage says how much of the baseline's work is compared, besides so many routes that are left out.
func Coverage(share float64, work string, leftOut int) string {
	text := wholePercent(math.Floor(share*100+1e-6)/100) + " of the baseline's " + work
	if leftOut > 0 {
		text += ", besides " + format.Count(leftOut, "route that is", "routes that are") + " left out"
	}
	return text
}
