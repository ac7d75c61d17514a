// Evenrun is the yardstick for jitdash tune. It runs every setting in several processes at once, sends all of them
// the same requests, and prints plain averages. It shares the lab's servers with tune, and none of its schedule or
// its statistics.
//
//	go run ./internal/dev/evenrun -command 'bin/rails server' -requests FILE -- --yjit --yjit-exec-mem-size=4 ...
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"time"

	"jitdash/internal/compare/race"
	"jitdash/internal/read/lab"
	"jitdash/internal/setting"
)

func main() {
	var o lab.Options
	flag.StringVar(&o.Command, "command", "", "as for jitdash tune")
	flag.StringVar(&o.RequestsFile, "requests", "", "as for jitdash tune")
	flag.Func("request-header", "as for jitdash tune", func(header string) error {
		o.Headers = append(o.Headers, header)
		return nil
	})
	processes := flag.Int("processes", 3, "for each setting")
	warmup := flag.Int("warmup", 900, "requests to each process before it is measured")
	measured := flag.Int("measured", 400, "requests to each process after those")
	flag.Parse()
	o.Tries = flag.Args()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, o, *processes, [2]int{*warmup, *measured})
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, o lab.Options, processes int, requests [2]int) error {
	tries, err := o.ParseTries()
	if err != nil {
		return err
	}
	app, err := lab.NewApp(o)
	if err != nil {
		return err
	}
	settings := append([]setting.Setting{{JIT: setting.NoJIT}}, tries...)
	// The first host only tries the requests.
	hosts := make([]*lab.Host, 1+processes*len(settings))
	for i := range hosts {
		s := settings[max(i-1, 0)/processes]
		if hosts[i], err = app.Start(ctx, s.Name(), s); err != nil {
			return err
		}
		defer hosts[i].Stop()
	}
	if err := app.TryRequests(ctx, hosts[0], time.Hour); err != nil {
		return err
	}
	hosts = hosts[1:]

	var readings [2][]race.Reading
	next := app.Mix.Replay()
	for phase, count := range requests {
		for range count {
			request := next()
			for _, i := range lab.Turns(len(hosts)) {
				if failure, _ := app.Send(ctx, hosts[i], request); failure != "" {
					return fmt.Errorf("%s %s for %s", settings[i/processes].Name(), failure, request)
				}
			}
		}
		for _, h := range hosts {
			reading, err := h.Read(ctx)
			if err != nil {
				return err
			}
			readings[phase] = append(readings[phase], reading)
		}
	}
	printAverages(settings, readings)
	return nil
}

func printAverages(settings []setting.Setting, readings [2][]race.Reading) {
	processes, baseline := len(readings[0])/len(settings), 0.0
	for i, s := range settings {
		mean, each := 0.0, ""
		for p := i * processes; p < (i+1)*processes; p++ {
			from, to := readings[0][p], readings[1][p]
			seconds := (to.Seconds[race.RubyTime] - from.Seconds[race.RubyTime]) / (to.Requests - from.Requests)
			mean += seconds / float64(processes)
			each += fmt.Sprintf("  %.2fms %.0fMiB", 1000*seconds, to.Memory/(1<<20))
		}
		if i == 0 {
			baseline = mean
		}
		fmt.Printf("%-28s %+5.1f%% %s\n", s.Name(), 100*(mean/baseline-1), each)
	}
}
