package main

import (
	"slices"
	"testing"
)

func TestAHealthyDayIsQuietAndAnotherIsNot(t *testing.T) {
	s := ordinary(3, 3)
	troubled := repeat(1, 3, s, watchDay(faster))
	s.healthy = true
	healthy := repeat(1, 3, s, watchDay(faster))
	if slices.Min(healthy) < 1 || slices.Max(healthy) > fewMessages || slices.Min(troubled) <= fewMessages {
		t.Errorf("messages on healthy days: %v; with crashes and outages: %v", healthy, troubled)
	}
}
