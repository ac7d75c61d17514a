package model

import "jitdash/internal/compare/result"

// The stages of a comparison fill these types, and package result describes them.
// They are named here so that other modules can use them.
type (
	Report     = result.Report
	Source     = result.Source
	SourceKind = result.SourceKind
	Result     = result.Result
	Verdict    = result.Verdict
	Standing   = result.Standing
	Finding    = result.Finding
	Guardrails = result.Guardrails
	Progress   = result.Progress
	Window     = result.Window
	Group      = result.Group
	Event      = result.Event
	Ending     = result.Ending

	Comparison = result.Comparison
	Number     = result.Number
	Timeline   = result.Timeline
	Trend      = result.Trend
	Live       = result.Live
	Band       = result.Band
	Route      = result.Route
	Host       = result.Host
	Headroom   = result.Headroom
	Trade      = result.Trade
	Room       = result.Room
	Prices     = result.Prices
	Money      = result.Money

	JIT       = result.JIT
	JITGroup  = result.JITGroup
	JITBudget = result.JITBudget
	JITStat   = result.JITStat
	JITWorker = result.JITWorker
	JITGap    = result.JITGap
)

// The kinds of source.
const (
	SourceServer = result.SourceServer
	SourcePages  = result.SourcePages
	SourceFile   = result.SourceFile
	SourceDemo   = result.SourceDemo
	SourceLab    = result.SourceLab
)

// The standings of a verdict.
const (
	Better    = result.Better
	NoChange  = result.NoChange
	Undecided = result.Undecided
	Unknown   = result.Unknown
	Worse     = result.Worse
	OneGroup  = result.OneGroup
)

// The standings of a check.
const (
	OK          = result.OK
	NotExported = result.NotExported
	Waiting     = result.Waiting
	Suspect     = result.Suspect
	CannotTell  = result.CannotTell
	Breached    = result.Breached
)

// The standings that a figure can have besides Better, NoChange, Worse and Suspect.
const (
	InBudget   = result.InBudget
	OverBudget = result.OverBudget
	Unclear    = result.Unclear
	NotJudged  = result.NotJudged
	NoData     = result.NoData
)

// The standings of a note, an event or a host.
const (
	Info    = result.Info
	Warning = result.Warning
	Alarm   = result.Alarm
)
