package result

import (
	"fmt"
	"time"

	"jitdash/internal/compare/figure"
)

// JIT is the health of the JIT compilers on both sides.
type JIT struct {
	Baseline  JITGroup    `json:"baseline"`
	Candidate JITGroup    `json:"candidate"`
	Findings  JITFindings `json:"findings"` // most urgent first
	Missing   []JITGap    `json:"missing"`
}

// JITState says whether a JIT runs.
type JITState string

// The states. Only a group can be mixed.
const (
	JITOn      JITState = "on"
	JITOff     JITState = "off"
	JITMixed   JITState = "mixed"
	JITUnknown JITState = "unknown"
)

// JITGroup is the JIT of one side, at the end of that side's window.
type JITGroup struct {
	State   JITState    `json:"state"`
	Name    string      `json:"name"`      // "YJIT", "ZJIT", or "" if unknown or off
	Ruby    []string    `json:"ruby"`      // the versions seen
	On      int         `json:"on"`        // workers with the JIT on
	Workers int         `json:"workers"`   // workers seen
	WarmAt  *time.Time  `json:"warm_at"`   // when compiling died down; nil if it has not, or is unknown
	Budget  *JITBudget  `json:"budget"`    // nil when the code size is not exported
	Stats   []JITStat   `json:"stats"`     // only those that are exported
	Each    []JITWorker `json:"by_worker"` // worst first

	// Compiling is the typical worker's rate of compiling, on the Timeline.
	// CompilingUnit says what it counts a second: "count" of methods, "bytes" of
	// code or "seconds" of compiling.
	Compiling     []float64   `json:"-"`
	CompilingUnit figure.Unit `json:"-"`

	// Inferred is set when a worker or the side counts as off only because it
	// exports no compiled code while others do.
	Inferred bool `json:"inferred"`
	// Warming is set while most workers are still compiling.
	Warming bool `json:"warming"`
	// AsOf is when a group that has fallen silent last reported all this. It is nil while the figures are current.
	AsOf *time.Time `json:"as_of,omitempty"`
}

// Running reports whether any worker has its JIT on.
func (g JITGroup) Running() bool { return g.State == JITOn || g.State == JITMixed }

// Word says whether the JIT is on, and returns the standing to colour that by.
func (g JITGroup) Word() (string, Standing) {
	switch {
	case g.AsOf != nil && g.Running():
		return fmt.Sprintf("was on in %d/%d workers", g.On, g.Workers), NotExported
	case g.AsOf != nil && g.State == JITOff:
		return "was off", NotExported
	case g.Running():
		return fmt.Sprintf("on in %d/%d workers", g.On, g.Workers), WarningIf(g.State == JITMixed)
	case g.State == JITOff && g.Inferred:
		return "off (inferred)", Info
	case g.State == JITOff:
		return "off", Info
	}
	return "not exported", NotExported
}

// JITBudget is the memory that the JIT uses against what it may use. Limit is
// missing when there is nothing to hold the use against: the cap counts metadata
// that is not exported, or it was raised above Ruby's default and is not exported.
type JITBudget struct {
	Typical Number `json:"typical_bytes"`
	Worst   Number `json:"worst_bytes"`
	Limit   Number `json:"limit_bytes"`
	Assumed bool   `json:"assumed"` // the limit is Ruby's default, as none is exported
	Rule    string `json:"rule"`    // what counts: "code + metadata" or "code"
}

// JITStat is one statistic for the median worker and for the worst.
type JITStat struct {
	// Name is "code", "metadata", "compiled", "compile_time", "failures", "invalidations",
	// "code_gcs", "side_exits" or "ratio".
	Name        string      `json:"name"`
	Label       string      `json:"label"` // for people
	Unit        figure.Unit `json:"unit"`
	Typical     Number      `json:"typical"`
	Worst       Number      `json:"worst"`
	WorstWorker string      `json:"worst_worker"`

	Trend []float64 `json:"-"` // the typical worker's, on the Timeline
}

// JITWorker is the JIT of one worker.
type JITWorker struct {
	Host       string   `json:"host"`
	ID         string   `json:"id"`
	State      JITState `json:"state"`
	Ruby       string   `json:"ruby"`
	Code       Number   `json:"code_bytes"`
	Metadata   Number   `json:"metadata_bytes"`
	BudgetUsed Number   `json:"budget_used"` // 0 to 1
	Age        Number   `json:"age_seconds"`
}

// JITGap names statistics that are not exported, and how to get them.
type JITGap struct {
	Stat   string `json:"stat"`
	Advice string `json:"advice"`
}
