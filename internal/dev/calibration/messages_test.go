package main

import (
	"slices"
	"testing"
)

func TestAHealthyDayIsQuietAndAnotherIsNot(t *testing.T) {
	s := setting{design: history, hosts: size{3, 3}, hardware: realHosts}
	troubled := repeat(sample{1, 2}, s, watchDay(gain))
	s.healthy = true
	healthy := repeat(sample{1, 3}, s, watchDay(gain))
	if slices.Min(healthy) < 1 || slices.Max(healthy) > fewMessages || slices.Min(troubled) <= fewMessages {
		t.Errorf("messages on healthy days: %v; with crashes and outages: %v", healthy, troubled)
	}
}
