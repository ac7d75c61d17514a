package main

import (
	"flag"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"strings"
)

type table struct {
	name  string
	print func(*printer)
	share float64 // of -runs, less for those that watch whole days
}

var tables = []table{
	{"false", (*printer).printFalseVerdicts, 0.5}, {"slower", (*printer).printSlower, 0.35},
	{"rolling", (*printer).printRolling, 1}, {"late", (*printer).printLateLoss, 0.25},
	{"quiet", (*printer).printQuiet, 1}, {"times", (*printer).printTimes, 0.5},
	{"pairs", (*printer).printPairs, 0}, {"causes", (*printer).printCauses, 0},
	{"beforeafter", (*printer).printBeforeAfter, 0.5},
	{"messages", (*printer).printMessages, 0.2}, {"rivals", (*printer).printRivals, 0.25},
}

// targets names the tables that hold the gate to its targets.
const targets = "false,slower,rolling,late,quiet,causes"

func main() {
	var names []string
	for _, t := range tables {
		names = append(names, t.name)
	}
	p := &printer{out: os.Stdout}
	var all sample
	flag.IntVar(&all.runs, "runs", 120, "runs for each figure; the slower tables make a share of them")
	flag.Uint64Var(&all.seed, "seed", 1, "seed of the simulation")
	only := flag.String("tables", strings.Join(names, ","), "the tables to print; targets stands for "+targets)
	flag.Parse()
	wanted := strings.Split(strings.ReplaceAll(*only, "targets", targets), ",")
	unknown := func(name string) bool { return !slices.Contains(names, name) }
	if all.runs < 1 || flag.NArg() > 0 || slices.ContainsFunc(wanted, unknown) {
		flag.Usage()
		os.Exit(2)
	}
	debug.SetGCPercent(800) // the heap is small, and all of it is garbage
	fmt.Printf("Simulated fleets, seed %d.\n", all.seed)
	for _, t := range tables {
		if slices.Contains(wanted, t.name) {
			p.sample = all.times(t.share)
			t.print(p)
		}
	}
	if p.missed > 0 {
		fmt.Fprintln(os.Stderr, "Figures that miss their targets are in bold:", p.missed)
		os.Exit(1)
	}
}
