// Package tui is the dashboard. It lays out what a feed delivers and passes the
// user's requests back; it neither calculates nor judges. From another module, call Watch.
//
// It uses Bubble Tea and Lip Gloss v2, from charm.land: the github.com/charmbracelet paths are deprecated, and v1
// stalls for 5 s on a terminal that does not answer it.
package tui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/term"

	"jitdash/internal/feed"
)

// Options says where and how the dashboard is drawn.
type Options struct {
	Theme   string    // one of themes.Names; "" or "auto" follows the terminal's background
	ASCII   bool      // draw with ASCII alone, as in a locale that is not UTF-8
	Mouse   bool      // take clicks, for which the terminal gives up selecting text
	Input   io.Reader // standard input if nil
	Output  io.Writer // standard output if nil
	Environ []string  // the process's own if nil
}

const (
	// frameRate keeps a key's wait for the next frame to 8 ms. The renderer stops
	// ticking while nothing changes.
	frameRate = 120
	// shutdownGrace bounds the wait for a terminal that has stopped reading.
	shutdownGrace = 2 * time.Second
)

// Run shows the dashboard until the user quits, ctx ends or the terminal goes
// away, and then returns nil. After a panic in the dashboard it restores the
// terminal and returns an error. It handles no signal but those of job control
// and resizing: the caller ends ctx on the others.
func Run(ctx context.Context, f feed.Feed, o Options) error {
	return runProgram(ctx, o, func(ctx context.Context, d display, options []tea.ProgramOption) *tea.Program {
		dashboard := newApp(ctx, f, d, time.Now, time.Local)
		dashboard.jobControl, dashboard.clicks = underShell(), o.Mouse
		program := tea.NewProgram(dashboard, options...)
		if dashboard.jobControl {
			forwardJobControl(ctx, program)
		}
		return program
	})
}

// newProgram makes a program that ends with ctx.
type newProgram func(ctx context.Context, d display, options []tea.ProgramOption) *tea.Program

func runProgram(ctx context.Context, o Options, build newProgram) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	o.Output = cmp.Or[io.Writer](o.Output, os.Stdout)
	if o.Environ == nil {
		o.Environ = os.Environ()
	}
	options := []tea.ProgramOption{
		tea.WithContext(ctx), tea.WithoutSignalHandler(), tea.WithFPS(frameRate),
		tea.WithOutput(o.Output), tea.WithEnvironment(o.Environ),
	}
	// Left to itself, Bubble Tea reads keys from the terminal when standard input is a pipe.
	if o.Input != nil && o.Input != io.Reader(os.Stdin) {
		options = append(options, tea.WithInput(o.Input))
	}
	lost := terminalLoss(o.Output)
	program := build(ctx, detectDisplay(o), options)
	done := make(chan error, 1)
	go func() {
		_, _ = io.WriteString(o.Output, wheelAsArrows) // the program reports a terminal that fails
		_, err := program.Run()
		_, _ = io.WriteString(o.Output, wheelAsBefore)
		done <- err
	}()

	check := time.NewTicker(time.Second)
	defer check.Stop()
	for ctx.Err() == nil && !lost() {
		select {
		case err := <-done:
			if err == nil || !errors.Is(err, tea.ErrProgramPanic) && (ctx.Err() != nil || lost()) {
				return nil
			}
			return fmt.Errorf("running the dashboard: %w", err)
		case <-check.C:
		case <-ctx.Done():
		}
	}
	cancel()
	select {
	case <-done:
	case <-time.After(shutdownGrace):
	}
	return nil
}

// terminalLoss returns a check for a terminal that has closed, which sends no
// SIGHUP to a process that ignores it or has another controlling terminal.
func terminalLoss(output io.Writer) func() bool {
	file, ok := output.(term.File)
	if !ok || !term.IsTerminal(file.Fd()) {
		return func() bool { return false }
	}
	fd := file.Fd()
	return func() bool { return !term.IsTerminal(fd) }
}
