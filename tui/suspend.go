package tui

import (
	"context"
	"io"
	"os"
	"os/signal"
	"syscall"

	tea "charm.land/bubbletea/v2"
	"golang.org/x/sys/unix"
)

// underShell reports whether a shell started the process as a job. Under
// `ssh -t host jitdash` none did, and nothing would resume it.
func underShell() bool {
	session, err := unix.Getsid(0)
	return err == nil && session != unix.Getpgrp()
}

// forwardJobControl tells the program when it is asked to stop, and when it has been continued.
func forwardJobControl(ctx context.Context, program *tea.Program) {
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, syscall.SIGTSTP, syscall.SIGCONT)
	go func() {
		defer signal.Stop(signals)
		for {
			select {
			case <-ctx.Done():
				return
			case received := <-signals:
				program.Send(received)
			}
		}
	}()
}

// signalled gives the terminal back before the process stops. After a stop that
// could not be caught, it takes the terminal again from the shell that has used it.
func (a *app) signalled(received os.Signal) tea.Cmd {
	redraw := func(error) tea.Msg { return tea.ClearScreen() }
	switch {
	case received == syscall.SIGTSTP && !a.suspended:
		a.suspended = true
		return tea.Exec(withoutTerminal(stopUntilContinued), redraw)
	case received == syscall.SIGCONT && !a.suspended:
		return tea.Exec(withoutTerminal(func() error { return nil }), redraw)
	case received == syscall.SIGCONT:
		a.suspended = false
	}
	return nil
}

// suspendJob does what ctrl-z does in a terminal that is not raw.
func suspendJob() tea.Msg {
	_ = syscall.Kill(0, syscall.SIGTSTP) // a process may always signal its own group
	return nil
}

// stopUntilContinued uses SIGSTOP, because Go cannot give a signal that it has caught its default effect again.
func stopUntilContinued() error {
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, syscall.SIGCONT)
	defer signal.Stop(continued)
	if err := syscall.Kill(os.Getpid(), syscall.SIGSTOP); err != nil {
		return err
	}
	<-continued
	return nil
}

// withoutTerminal is a function for Bubble Tea to call while it has let go of the terminal.
type withoutTerminal func() error

func (f withoutTerminal) Run() error        { return f() }
func (withoutTerminal) SetStdin(io.Reader)  {}
func (withoutTerminal) SetStdout(io.Writer) {}
func (withoutTerminal) SetStderr(io.Writer) {}
