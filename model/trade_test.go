package model

import (
	"math"
	"strings"
	"testing"

	"jitdash/internal/compare/fleet"
	. "jitdash/internal/dev/fleettest"
)

// Each host serves 10 requests a second. The candidate saves 28.7ms of CPU on each, and uses 400MiB more.
func TestSavingsAreForTheWholeFleetOverTheWindow(t *testing.T) {
	scaleIn := func(s *Snapshot) {
		for _, g := range []*fleet.Group{s.Baseline, s.Candidate} {
			EachHost(g, func(i int64, host *fleet.Host) {
				if i >= 2 {
					host.Signals[fleet.Requests].Clear(Epoch+30, s.To)
				}
			})
		}
	}
	addArm := func(s *Snapshot) {
		third := SideBySide(60, Plan{}, Plan{Hosts: 3}).Candidate
		for _, name := range []string{"1", "2", "3"} {
			third.Hosts["zjit-"+name] = third.Hosts["yjit-"+name]
			third.Hosts["zjit-"+name].Name = "zjit-" + name
			delete(third.Hosts, "yjit-"+name)
		}
		s.Arms = []*fleet.Group{s.Candidate, third}
	}
	for text, c := range map[string]struct {
		change func(*Snapshot)
		hosts  int
	}{"On an average of 8 hosts,": {scaleIn, 8}, "On 15 hosts,": {addArm, 15}} {
		s := SideBySide(60, Plan{}, Plan{Speed: Steady(0.8), Memory: Steady(2400 * MiB)})
		c.change(s)
		trade, hosts := judged(s).Trade, float64(c.hosts)
		if trade.Hosts != c.hosts || !strings.HasPrefix(trade.Text, text) ||
			math.Abs(float64(trade.CPUCores)+0.2873*hosts) > 0.01 || float64(trade.MemoryBytes) != 400*MiB*hosts {
			t.Errorf("%+v, want %q", trade, text)
		}
	}
}
