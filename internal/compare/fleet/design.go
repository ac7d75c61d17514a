package fleet

// Design names a way to set up an experiment. The values are those of --design and of the JSON report.
type Design string

// The designs.
const (
	Groups      Design = "groups"       // two sets of hosts, side by side
	History     Design = "history"      // the same, less the gap that they had before the switch
	Crossover   Design = "crossover"    // the sets exchange sides
	Workers     Design = "workers"      // each host has workers on both sides
	BeforeAfter Design = "before_after" // one set against its own past
	OneGroup    Design = "one_group"    // one set, and nothing to compare it with
)
