package main

import (
	"fmt"
	"io"
	"math"
	"time"

	"jitdash/internal/format"
)

// A table prints figures as the rows of a Markdown table, each as soon as it is known.
type table struct {
	out    io.Writer
	rows   int
	missed int
	commit string // set while the figures are those of another build, which has no targets
}

// A unit spells a figure.
type unit func(float64) string

var (
	inSeconds  unit = func(v float64) string { return format.Value(v, "seconds") }
	inCount    unit = func(v float64) string { return format.Value(v, "count") }
	inPercent  unit = func(v float64) string { return format.Value(v, "ratio") }
	inBytes    unit = format.Bytes
	inKB       unit = func(v float64) string { return fmt.Sprintf("%.1fkB", v/1000) }
	inTimes    unit = func(v float64) string { return fmt.Sprintf("%.2fx", v) }
	inFraction unit = func(v float64) string { return fmt.Sprintf("1/%.0f", 1/v) }
)

// noLimit is the limit of a figure that is given only for information.
var noLimit = math.Inf(1)

// add prints a figure that should be at most a limit.
func (t *table) add(figure string, spell unit, value, limit float64, detail string) {
	t.rows++
	if t.rows == 1 {
		fmt.Fprint(t.out, "| Figure | Measured | At most | Met | Detail |\n|---|--:|--:|---|---|\n")
	}
	if t.commit != "" {
		figure, limit = t.commit+": "+figure, noLimit
	}
	target, met := spell(limit), "yes"
	if limit == noLimit {
		target, met = "", ""
	} else if !(value <= limit) {
		met = "**no**"
		t.missed++
	}
	fmt.Fprintf(t.out, "| %s | %s | %s | %s | %s |\n", figure, spell(value), target, met, detail)
}

func cpuDetail(cpu time.Duration) string { return inSeconds(cpu.Seconds()) + " of CPU" }
