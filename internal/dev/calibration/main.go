// Command calibration measures how often the verdict is wrong, and how soon it is
// right, on simulated fleets. It runs package model beside two usual rules,
// prints the tables of docs/method.md, and exits 1 if a target is missed.
package main

import (
	"flag"
	"fmt"
	"io"
	"math"
	"os"
	"strings"
)

func main() {
	runs := flag.Int("runs", 1000, "runs for each fleet")
	seed := flag.Uint64("seed", 1, "seed of the simulation")
	flag.Parse()
	if *runs < 1 || flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	fmt.Printf("Simulated fleets, %d runs each, seed %d.\n", *runs, *seed)
	missed := printTable(os.Stdout, usual, measureAll(*seed, *runs, usual), true)
	printTable(os.Stdout, hard, measureAll(*seed, *runs, hard), false)
	printDeploys(os.Stdout, *seed, *runs)
	missed = append(missed, printMessages(os.Stdout, *seed, *runs, usual)...)
	if len(missed) > 0 {
		fmt.Fprintln(os.Stderr, "missed:", strings.Join(missed, "; "))
		os.Exit(1)
	}
}

// column is a setting with its heading.
type column struct {
	name string
	setting
}

func ordinary(baseline, candidate int) setting {
	return setting{hosts: [2]int{baseline, candidate}, offset: 0.02, groupNoise: 0.005, load: 1}
}

// The targets apply to the usual fleets. The hard ones show where the method fails.
var (
	usual = []column{{"3v3", ordinary(3, 3)}, {"1v19", ordinary(19, 1)}, {"10v10", ordinary(10, 10)}}
	hard  = []column{
		{"1v1", ordinary(1, 1)},
		{"1v1, hosts 5% apart", setting{hosts: [2]int{1, 1}, offset: 0.05, groupNoise: 0.005, load: 1}},
		{"3v3, hosts 5% apart", setting{hosts: [2]int{3, 3}, offset: 0.05, groupNoise: 0.005, load: 1}},
		{"10v10, 2% group noise", setting{hosts: [2]int{10, 10}, offset: 0.02, groupNoise: 0.02, load: 1}},
	}
)

// row is one measured figure, and the most that it may be, or NaN.
type row struct {
	figure, rule string
	unit         string
	most         float64
	measure      func([]trial) float64
}

func tableRows() []row {
	var rows []row
	byRule := func(figure, unit string, most float64, measure func(rule int, trials []trial) float64) {
		for i, rule := range rules {
			rows = append(rows, row{figure, rule.name, unit, most, func(trials []trial) float64 { return measure(i, trials) }})
			figure, most = "", math.NaN()
		}
	}
	share := func(figure string, most float64, holds func(trial) bool) {
		measure := func(trials []trial) float64 { return percent(trials, holds) }
		rows = append(rows, row{figure, rules[0].name, "%", most, measure})
	}
	byRule("Identical groups ever called different in 24 h, on latency", "%", 1, func(rule int, trials []trial) float64 {
		return percent(trials, func(t trial) bool { return t.falseCall[rule] })
	})
	share("The same, with every guardrail on", 5, func(t trial) bool { return t.falseVerdict })
	share("The interval misses the truth at any look in 24 h", 5, func(t trial) bool { return !t.covered })
	byRule("Median time to call -17%, after warm-up", " min", 10, func(rule int, trials []trial) float64 {
		return median(trials, func(t trial) float64 { return t.gainTime[rule] })
	})
	rows = append(rows, row{"The same, with every guardrail on", rules[0].name, " min", 10, func(trials []trial) float64 {
		return median(trials, func(t trial) float64 { return t.passTime })
	}})
	byRule("Median time to call +30%, after 12 good hours", " min", 15, func(rule int, trials []trial) float64 {
		return median(trials, func(t trial) float64 { return t.lossTime[rule] })
	})
	share("Faster with ten times the errors, and passes `check --wait`", 1, func(t trial) bool { return t.badPass })
	return rows
}

func measureAll(seed uint64, runs int, columns []column) [][]trial {
	trials := make([][]trial, len(columns))
	for i, c := range columns {
		trials[i] = repeat(seed, runs, c.setting, runTrial)
	}
	return trials
}

// printTable prints a column for each fleet, and returns the targets that were missed.
func printTable(w io.Writer, columns []column, trials [][]trial, withTargets bool) (missed []string) {
	heading := []string{"Figure", "Rule"}
	for _, c := range columns {
		heading = append(heading, c.name)
	}
	if withTargets {
		heading = append(heading, "Target")
	}
	printHeading(w, heading...)
	for _, r := range tableRows() {
		cells := []string{r.figure, r.rule}
		for i, c := range columns {
			value := r.measure(trials[i])
			if cells = append(cells, spell(value, r.unit)); withTargets && value > r.most {
				missed = append(missed, r.figure+" at "+c.name)
			}
		}
		if withTargets {
			cells = append(cells, spell(r.most, r.unit))
		}
		printRow(w, cells...)
	}
	return missed
}

func printDeploys(w io.Writer, seed uint64, runs int) {
	printHeading(w, "Before/after on 3 hosts", "No change called a change", "With every guardrail on",
		"-17% found", "+30% found")
	for _, c := range []column{
		{"Usual swings in load", setting{hosts: [2]int{3}, offset: 0.02, groupNoise: 0.005, load: 1}},
		{"Swings 0.3 times as large", setting{hosts: [2]int{3}, offset: 0.02, groupNoise: 0.005, load: 0.3}},
	} {
		trials := repeat(seed, runs, c.setting, runDeployTrial)
		share := func(holds func(deployTrial) bool) string { return spell(percent(trials, holds), "%") }
		printRow(w, c.name,
			share(func(t deployTrial) bool { return t.falseCall }), share(func(t deployTrial) bool { return t.falseVerdict }),
			share(func(t deployTrial) bool { return t.gainFound }), share(func(t deployTrial) bool { return t.lossFound }))
	}
}

func spell(value float64, unit string) string {
	switch {
	case math.IsNaN(value):
		return ""
	case math.IsInf(value, 0):
		return fmt.Sprint("over ", patience, unit)
	}
	return fmt.Sprintf("%.3g%s", value, unit)
}

func printHeading(w io.Writer, cells ...string) {
	fmt.Fprintln(w)
	printRow(w, cells...)
	fmt.Fprintln(w, strings.Repeat("|---", len(cells))+"|")
}

func printRow(w io.Writer, cells ...string) { fmt.Fprintln(w, "|", strings.Join(cells, " | "), "|") }
