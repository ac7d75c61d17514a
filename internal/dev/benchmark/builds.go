package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// firstRelease is the commit against which the time to a day's verdict has its targets.
const firstRelease = "c7a207f"

// A build is a jitdash to measure.
type build struct {
	commit string // "" for the one under test
	binary string
}

// build makes the binaries that were not given.
func (b *bench) build(ctx context.Context) error {
	if b.binary == "" {
		b.binary = filepath.Join(b.dir, "jitdash")
		if err := compile(ctx, ".", b.binary); err != nil {
			return err
		}
	}
	if b.against.commit == "" {
		return nil
	}
	checkout := filepath.Join(b.dir, "checkout")
	b.against.binary = filepath.Join(b.dir, "against")
	if err := execute(ctx, ".", "git", "clone", "--quiet", "--shared", "--no-checkout", ".", checkout); err != nil {
		return fmt.Errorf("-against needs the root of a git checkout: %w", err)
	}
	if err := execute(ctx, checkout, "git", "switch", "--quiet", "--detach", "--", b.against.commit); err != nil {
		return err
	}
	return compile(ctx, checkout, b.against.binary)
}

// compile makes a binary as a release does.
func compile(ctx context.Context, dir, binary string) error {
	return execute(ctx, dir, "go", "build", "-trimpath", "-ldflags=-s -w", "-o", binary, "jitdash")
}

func execute(ctx context.Context, dir string, words ...string) error {
	command := exec.CommandContext(ctx, words[0], words[1:]...)
	command.Dir, command.Env = dir, append(os.Environ(), "CGO_ENABLED=0")
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", strings.Join(words, " "), err, output)
	}
	return nil
}

// addRatios holds a fleet's load against the other build's.
func (b *bench) addRatios(f fleet, own, other load) {
	limit, of := noLimit, ", "+f.name+", of "+b.against.commit+"'s"
	if strings.HasPrefix(b.against.commit, firstRelease) {
		limit = f.ofFirstRelease
	}
	b.add("Whole window"+of, inTimes, float64(own.elapsed)/float64(other.elapsed), limit, "")
	b.add("The server's CPU for it"+of, inTimes, float64(own.serverCPU)/float64(other.serverCPU), noLimit, "")
	b.add("Own CPU for it"+of, inTimes, float64(own.cpu)/float64(other.cpu), noLimit, "")
	b.add("Peak RSS for it"+of, inTimes, own.peak/other.peak, noLimit, "")
}
