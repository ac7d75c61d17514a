//go:build integration

package main

import (
	"slices"
	"testing"

	"jitdash/internal/dev/noisy"
)

func TestAHealthyDayIsQuietAndAnotherIsNot(t *testing.T) {
	s := onRealHosts(noisy.History, sizes[1])
	troubled := repeat(sample{1, 2}, s, watchDay(gain))
	s.Healthy = true
	healthy := repeat(sample{1, 3}, s, watchDay(gain))
	if slices.Min(healthy) < 1 || slices.Max(healthy) > fewMessages || slices.Min(troubled) <= fewMessages {
		t.Errorf("messages on healthy days: %v; with crashes and outages: %v", healthy, troubled)
	}
}
