package race

import (
	"time"

	"jitdash/internal/compare/result"
	"jitdash/internal/setting"
)

// Result is how a race stands, in the shape of its JSON report.
type Result struct {
	Schema   int        `json:"schema"`
	Summary  []string   `json:"summary"`
	Choice   *Outcome   `json:"choice"`   // nil if no setting can be chosen
	Settings []*Outcome `json:"settings"` // the baseline first

	MemoryLimit result.Number `json:"memory_limit_bytes"`
	Routes      int           `json:"routes"`

	// Use makes the application run with the choice, and Confirm tests it on half of a host's workers.
	Use     Advice `json:"use"`
	Confirm Advice `json:"confirm"`

	LeftOut []string `json:"left_out"` // requests that were not sent
	Notes   []string `json:"notes"`
}

// Advice is some lines to paste, and what to know about them.
type Advice struct {
	Text  string   `json:"text"`
	Lines []string `json:"lines"`
}

// Outcome is how one setting did.
type Outcome struct {
	Name   string          `json:"name"`
	Ruby   setting.Version `json:"ruby"`
	Status Status          `json:"status"`

	// The change in mean Ruby time from the baseline's, and its confidence interval.
	Change result.Number `json:"change"`
	Low    result.Number `json:"low"`
	High   result.Number `json:"high"`

	// Memory is the most that any of its processes held, as if each had served equally long.
	Memory result.Number `json:"memory_bytes"`
	// RepaidAfter is the number of requests in which a process saves the time that it spends compiling.
	RepaidAfter result.Number `json:"repaid_after_requests"`

	Processes      int    `json:"processes"` // that were measured
	StillCompiling bool   `json:"still_compiling"`
	Frontier       bool   `json:"frontier"` // no other setting was both faster and smaller
	Failure        string `json:"failure,omitempty"`

	Number int  `json:"-"` // in the order of entry, from 0
	Live   bool `json:"-"` // one of its servers is running

	entry   *Entry
	runs    []*Run  // those that its time is worked out from
	outlook float64 // its memory once it has compiled all that it will
}

// Status is how a setting stands beside the choice.
type Status string

// The statuses.
const (
	Chosen     Status = "chosen"
	Tied       Status = "tied"
	Slower     Status = "slower"
	Larger     Status = "larger" // it is surely faster, but by too little to be worth its memory
	TooBig     Status = "too big"
	MayOutgrow Status = "may outgrow" // it fits now, and may not once it has finished compiling
	Failed     Status = "failed"
	Unmeasured Status = "not measured"
)

// Progress is a race that is under way.
type Progress struct {
	Stage           string
	Elapsed, Length time.Duration // the race may end before its Length
	Result          Result
	SomeFailed      bool // requests failed under the interpreter, and are left out
}
