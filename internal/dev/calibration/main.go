// Command calibration measures how often the verdict is wrong, and how soon it is right, on simulated
// fleets with every check on. It prints the tables of docs/calibration.md, and exits 1 if a target is missed.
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
}

var tables = []table{
	{"false", (*printer).printFalseVerdicts}, {"slower", (*printer).printSlower},
	{"rolling", (*printer).printRolling}, {"late", (*printer).printLateLoss},
	{"quiet", (*printer).printQuiet}, {"times", (*printer).printTimes},
	{"causes", (*printer).printCauses},
	{"pairs", (*printer).printPairs}, {"beforeafter", (*printer).printBeforeAfter},
	{"messages", (*printer).printMessages}, {"rivals", (*printer).printRivals},
}

// targets names the tables that hold the gate to its targets.
const targets = "false,slower,rolling,late,quiet,causes"

func main() {
	var names []string
	for _, t := range tables {
		names = append(names, t.name)
	}
	p := &printer{out: os.Stdout}
	flag.IntVar(&p.runs, "runs", 120, "runs for each figure")
	flag.Uint64Var(&p.seed, "seed", 1, "seed of the simulation")
	only := flag.String("tables", strings.Join(names, ","), "the tables to print; targets stands for "+targets)
	flag.Parse()
	wanted := strings.Split(strings.ReplaceAll(*only, "targets", targets), ",")
	unknown := func(name string) bool { return !slices.Contains(names, name) }
	if p.runs < 1 || flag.NArg() > 0 || slices.ContainsFunc(wanted, unknown) {
		flag.Usage()
		os.Exit(2)
	}
	debug.SetGCPercent(800) // the heap is small, and all of it is garbage
	fmt.Printf("Simulated fleets, %d runs each, seed %d.\n", p.runs, p.seed)
	for _, t := range tables {
		if slices.Contains(wanted, t.name) {
			t.print(p)
		}
	}
	if p.missed > 0 {
		fmt.Fprintln(os.Stderr, "Figures that miss their targets are in bold:", p.missed)
		os.Exit(1)
	}
}
