package query

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/prometheus/model/labels"

	"jitdash/internal/dev/fixture"
	"jitdash/model"
)

func checkOf(r model.Result, code string) model.Finding {
	return r.Checks[slices.IndexFunc(r.Checks, func(f model.Finding) bool { return f.Code == code })]
}

func TestMostOfTheCandidateMustNotRunTheBaselinesRevision(t *testing.T) {
	const old, fresh = "6d5f7c9b8", "84b6fd7c55"
	// from gives the last hosts the fresh revision from a minute on.
	from := func(minutes ...float64) func(fixture.Moment) bool {
		return func(m fixture.Moment) bool {
			i := int(m.Name[len(m.Name)-1]-'1') - 6 + len(minutes)
			return i >= 0 && m.Minute >= minutes[i]
		}
	}
	for name, c := range map[string]struct {
		label, canary string
		isFresh       func(fixture.Moment) bool
		noGain        bool
		more, says    string
	}{
		"Argo Rollouts":               {label: "rollouts_pod_template_hash", isFresh: from(0), says: "Only " + fresh},
		"a StatefulSet":               {label: "controller_revision_hash", isFresh: from(0), says: "hash " + old},
		"the names of pods":           {label: "pod", isFresh: from(0), says: "Only shop-" + fresh},
		"a version":                   {label: "app_kubernetes_io_version", isFresh: from(0), says: "version " + old},
		"a stale label for a JIT":     {label: "pod_template_hash", canary: "yjit", isFresh: from(0), says: "outlived"},
		"one template, and no change": {label: "pod_template_hash", isFresh: from(), noGain: true, says: "Nothing shows"},

		"its own revision":             {label: "pod_template_hash", isFresh: from(0, 0, 0), noGain: true},
		"mostly its own":               {label: "pod_template_hash", isFresh: from(0, 0), noGain: true},
		"a baseline's host has it too": {label: "pod_template_hash", isFresh: from(0, 0, 0, 0), noGain: true},
		"one template, and a gain":     {label: "pod_template_hash", isFresh: from()},
		"one template, and a label":    {label: "pod_template_hash", canary: "yjit", isFresh: from(), noGain: true},
		"one version":                  {label: "version", isFresh: from(), noGain: true},
		"a deploy of both":             {label: "version", isFresh: from(12, 11, 10, 9, 8, 7), noGain: true},
		"a deploy that has just begun": {label: "version", isFresh: from(22)},
		"a label that is no revision":  {label: "kernel_version", isFresh: from(0), noGain: true},
		"a gauge shows the JIT":        {label: "version", isFresh: from(0), more: "gauge jitdash_jit_enabled jit"},
	} {
		w := named("stable", "canary")
		if c.canary != "" {
			w = named("stable", c.canary)
		}
		w.Minutes, w.Scrape = 25, time.Minute
		for i := range w.Hosts {
			w.Hosts[i].Candidate = w.Hosts[i].Candidate && !c.noGain
		}
		w.Edit = func(m fixture.Moment, s *fixture.Sample) bool {
			value := map[bool]string{false: old, true: fresh}[c.isFresh(m)]
			if c.label == "pod" {
				value = "shop-" + value + "-x2k9b"
			}
			s.Labels = labels.NewBuilder(s.Labels).Set(c.label, value).Labels()
			return true
		}
		found := checkOf(compare(t, w.Store(app(t, usualTarget, c.more)), Options{}), "revisions")
		if found.Standing.Blocks() != (c.says != "") || !strings.Contains(found.Text+found.Remedy, c.says) {
			t.Errorf("%s: %s %s. %s", name, found.Standing, found.Text, found.Remedy)
		}
	}
}
