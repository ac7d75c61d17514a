// Jitdash is a terminal dashboard for Ruby JIT rollouts. It polls Prometheus,
// compares a baseline group with a candidate, and gives one verdict.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"jitdash/internal/cli"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	code := cli.Run(ctx, os.Args[1:], cli.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr, Environ: os.Environ()})
	stop()
	os.Exit(code)
}
