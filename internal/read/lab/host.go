package lab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	"jitdash/internal/compare/race"
)

const stopTimeout = 3 * time.Second

// Host is one server, in a process group of its own. It ends when its standard
// input closes, which the system sees to even if jitdash is killed.
type Host struct {
	// AtStart is what its probe said before any request.
	AtStart race.Reading

	name         string
	web, metrics string // loopback addresses
	dir          string // lasts as long as the host
	client       *http.Client

	cmd    *exec.Cmd
	stdin  io.Closer
	output output
	exited chan struct{} // closed when the first process has ended
}

// start runs the host, and returns when ready has. If either fails, the host is stopped.
func (h *Host) start(
	ctx context.Context, cmd *exec.Cmd, timeout time.Duration, ready func(context.Context) error,
) error {
	h.cmd, cmd.Stderr = cmd, &h.output
	// A group of its own also keeps the terminal's ctrl-c and ctrl-z from the host.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	// The worker of a dead master holds the output open until Wait closes its stdin.
	cmd.WaitDelay = time.Second
	var err error
	if h.stdin, err = cmd.StdinPipe(); err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return fmt.Errorf("start %s: %w", h.name, err)
	}
	waiting, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	go func() {
		_ = cmd.Wait() // ending reads the outcome from ProcessState
		close(h.exited)
		cancel()
	}()
	if err = ready(waiting); err == nil {
		return nil
	}
	if ending := h.ending(); ending != "" {
		err = errors.New(ending)
	}
	h.Stop()
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return h.explain(err)
}

// Stop returns when the host's processes have ended and its files are gone.
func (h *Host) Stop() {
	h.stdin.Close()
	select {
	case <-h.exited:
	case <-time.After(stopTimeout):
	}
	// Children may outlive the first process. The signal fails only if there are none.
	_ = syscall.Kill(-h.cmd.Process.Pid, syscall.SIGKILL)
	<-h.exited
	h.removeFolder()
}

// ending says how the host ended, or is "" if it has not.
func (h *Host) ending() string {
	select {
	case <-h.exited:
		return fmt.Sprintf("ended (%s)", h.cmd.ProcessState)
	default:
		return ""
	}
}

// crash says how a Ruby of the host has crashed, or is "" if none has printed a report.
func (h *Host) crash() string {
	if lines := h.output.crashLines(); len(lines) > 0 {
		return "crashed: " + lines[0]
	}
	return ""
}

// Death says how a host that has failed to answer crashed or ended, or is "" if it has done neither.
// It waits a moment for the news.
func (h *Host) Death() string {
	ctx, cancel := context.WithTimeout(context.Background(), h.cmd.WaitDelay+2*pollInterval)
	defer cancel()
	poll(ctx, func() bool { return h.crash()+h.ending() != "" })
	return cmp.Or(h.crash(), h.ending())
}

// hostError is what a host did, followed by what it printed.
type hostError struct {
	name    string
	what    error
	printed []string
}

func (h *Host) explain(what error) error { return hostError{h.name, what, h.output.telling()} }

func (e hostError) Unwrap() error { return e.what }

func (e hostError) Error() string {
	return strings.Join(append([]string{e.name + " " + e.what.Error()}, e.printed...), "\n  ")
}

// complaint matches a line that says why Ruby gave up.
var complaint = regexp.MustCompile(`\[BUG\]|Error|error|invalid`)

// Cause puts an error of Start in one line, without the host's name.
func Cause(err error) string {
	e, ok := errors.AsType[hostError](err)
	if !ok {
		return err.Error()
	}
	if at := slices.IndexFunc(e.printed, complaint.MatchString); at >= 0 {
		return fmt.Sprintf("%.200s", e.printed[at])
	}
	return "it " + e.what.Error()
}
