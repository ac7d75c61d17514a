package model

import (
	"fmt"
	"slices"
	"testing"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/dev/fleettest"
)

// withArms compares each plan with one baseline.
func withArms(plans ...fleettest.Plan) (results []Result) {
	s := fleettest.SideBySide(60, fleettest.Plan{Hosts: 6}, fleettest.Plan{})
	for i, plan := range plans {
		plan.Hosts = 6
		arm := fleettest.SideBySide(60, fleettest.Plan{}, plan).Candidate
		arm.Name = fmt.Sprint("arm", i)
		hosts := map[string]*fleet.Host{}
		for _, host := range arm.Hosts {
			host.Name = arm.Name + host.Name
			hosts[host.Name] = host
		}
		arm.Hosts, s.Arms = hosts, append(s.Arms, arm)
	}
	for _, s.Candidate = range s.Arms {
		results = append(results, judged(s))
	}
	return results
}

func TestAnArmIsBestOnlyWhenItSurelyIs(t *testing.T) {
	type plan = fleettest.Plan
	steady := fleettest.Steady
	at := func(speed float64) plan { return plan{Speed: steady(speed)} }
	failing := func(speed float64) plan { return plan{Speed: steady(speed), Failing: steady(0.05)} }
	for name, c := range map[string]struct {
		arms []plan
		want []string
	}{
		"far apart":            {[]plan{at(0.85), at(0.6)}, []string{"better", "better best"}},
		"close":                {[]plan{at(0.7), at(0.69)}, []string{"better tied", "better tied"}},
		"two lead a third":     {[]plan{at(0.6), at(0.85), at(0.61)}, []string{"better tied", "better", "better tied"}},
		"one is slower":        {[]plan{at(0.7), at(1.3)}, []string{"better best", "worse"}},
		"none is faster":       {[]plan{at(1.3), at(1.6)}, []string{"worse", "worse"}},
		"alone":                {[]plan{at(0.7)}, []string{"better best"}},
		"the fastest fails":    {[]plan{at(0.8), failing(0.5)}, []string{"better best", "worse"}},
		"a close one fails":    {[]plan{at(0.7), failing(0.7)}, []string{"better best", "worse"}},
		"the faster is silent": {[]plan{at(0.8), {Speed: steady(0.5), LastStep: 40}}, []string{"better tied", "unknown"}},
		"the slower is silent": {[]plan{at(0.5), {Speed: steady(0.9), LastStep: 40}}, []string{"better tied", "unknown"}},
	} {
		var got []string
		for i, r := range withArms(c.arms...) {
			standing := string(r.Verdict.State)
			if *r.Best {
				standing += " best"
			}
			if r.Tied {
				standing += " tied"
			}
			got = append(got, standing)
			if r.Name() != fmt.Sprint("arm", i) {
				t.Errorf("%s: arm %d is named %q", name, i, r.Name())
			}
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: %q, want %q", name, got, c.want)
		}
	}
}

func TestNoArmIsBestWithoutArmsOrCurrentData(t *testing.T) {
	if r := judged(fleettest.Faster()); r.Best != nil || r.Arm != "" {
		t.Errorf("without arms: best %v, arm %q", r.Best, r.Arm)
	}
	report := Report{Results: withArms(fleettest.Plan{Speed: fleettest.Steady(0.7)})}
	if stale := report.Withheld("no answer").Results[0]; *stale.Best || !report.Results[0].IsBest() {
		t.Errorf("best is %t when stale, and %t in the original", *stale.Best, report.Results[0].IsBest())
	}
}
