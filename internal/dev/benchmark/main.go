package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/prometheus/procfs"
)

const mib = 1 << 20

// A bench is one run: its settings, and what the parts have found so far.
type bench struct {
	table
	dir       string // temporary
	binary    string
	against   build // the zero value if there is no other
	recording string
	watch     time.Duration

	loads map[string]load // by fleet
}

type part struct {
	name string
	run  func(*bench, context.Context) error
}

var parts = []part{
	{"start", (*bench).start},
	{"usual", (*bench).usual},
	{"tenfold", (*bench).tenfold},
	{"large", (*bench).large},
	{"victoria", (*bench).victoria},
	{"week", (*bench).week},
	{"pages", (*bench).pages},
	{"replay", (*bench).replay},
}

func main() {
	ctx, cancel := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err := run(ctx)
	cancel()
	if err != nil {
		fmt.Fprintln(os.Stderr, "benchmark:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	if address := os.Getenv(weekVariable); address != "" {
		return pollForAWeek(ctx, address, os.Stdout)
	}
	if addresses := os.Getenv(pagesVariable); addresses != "" {
		return scrapeForADay(ctx, strings.Fields(addresses), os.Stdout)
	}
	var names []string
	for _, p := range parts {
		names = append(names, p.name)
	}
	b := &bench{table: table{out: os.Stdout}, loads: map[string]load{}}
	only := flag.String("parts", strings.Join(names, ","), "the parts to run")
	flag.StringVar(&b.binary, "binary", "", "the jitdash to measure (default: one built from this checkout)")
	flag.StringVar(&b.against.commit, "against", "", "a commit to build, and to measure too in usual and tenfold")
	flag.StringVar(&b.recording, "recording", "", "a gzipped OpenMetrics file to replay (default: a simulated one)")
	flag.DurationVar(&b.watch, "watch", 2*time.Minute, "how long to watch the usual fleet, in whole minutes")
	flag.Parse()

	chosen := strings.Split(*only, ",")
	for _, name := range chosen {
		if !slices.Contains(names, name) {
			return fmt.Errorf("there is no part %q: use %s", name, strings.Join(names, ", "))
		}
	}
	if b.watch < time.Minute || b.watch%time.Minute != 0 {
		return fmt.Errorf("-watch is %s, and must be whole minutes, since new data comes once a minute", b.watch)
	}
	return b.runParts(ctx, chosen)
}

func (b *bench) runParts(ctx context.Context, chosen []string) (err error) {
	if b.dir, err = os.MkdirTemp("", "jitdash-benchmark"); err != nil {
		return err
	}
	defer os.RemoveAll(b.dir)
	if err := b.build(ctx); err != nil {
		return err
	}
	if err := describeMachine(); err != nil {
		return err
	}
	began, failed := time.Now(), 0
	for _, p := range parts {
		if !slices.Contains(chosen, p.name) {
			continue
		}
		err := p.run(b, ctx)
		if ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			failed++
			fmt.Fprintf(os.Stderr, "%s: %v\n", p.name, err)
		}
		debug.FreeOSMemory()
	}
	fmt.Printf("\nTargets missed: %d. The run took %s.\n", b.missed, time.Since(began).Round(time.Second))
	if failed > 0 {
		return fmt.Errorf("%d of the parts could not be measured", failed)
	}
	return nil
}

func describeMachine() error {
	proc, err := procfs.NewDefaultFS()
	if err != nil {
		return fmt.Errorf("the benchmark needs Linux: %w", err)
	}
	model := runtime.GOARCH
	if cpus, err := proc.CPUInfo(); err == nil && len(cpus) > 0 {
		model = cmp.Or(cpus[0].ModelName, model)
	}
	busy, err := proc.LoadAvg()
	if err != nil {
		return err
	}
	fmt.Printf("%d cores of %s, %s, load average %.1f at the start. The fleets are simulated.\n\n",
		runtime.NumCPU(), model, runtime.Version(), busy.Load1)
	return nil
}
