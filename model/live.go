package model

import "time"

// The types of this file serve the screen, and are in no report.

// Live is a figure over all hosts, including those that are warming up. It decides nothing.
type Live struct {
	Baseline, Candidate, Change   Number    // over the latest steps
	BaselineTrend, CandidateTrend []float64 // on the Timeline
}

// Progress is how far a wait has come: for warm-up to end, or else for a verdict,
// if the estimate and its noise stay as they are.
type Progress struct {
	WarmingUp  bool
	Past, Left time.Duration
}

// Headroom follows the memory that a limit bounds. Of several containers, it is the most pressing one's.
type Headroom struct {
	Container string    // "" if the host has only one
	Limit     float64   // bytes
	Used      []float64 // bytes, on the Timeline
}
