package lab

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"syscall"
	"time"
)

const stopTimeout = 3 * time.Second

// host is one server, in a process group of its own. It ends when its standard
// input closes, which the system sees to even if jitdash is killed.
type host struct {
	name, variant string
	web, metrics  string // loopback addresses

	cmd    *exec.Cmd
	stdin  io.Closer
	output output
	exited chan struct{} // closed when the first process has ended and output may be read
}

// newHost prepares the host at an index.
func newHost(index int, cmd *exec.Cmd) *host {
	h := &host{name: fmt.Sprint("host-", index+1), cmd: cmd, exited: make(chan struct{})}
	cmd.Stderr = &h.output
	// A group of its own also keeps the terminal's ctrl-c and ctrl-z from the host.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	// The worker of a dead master holds the output open until Wait closes its stdin.
	cmd.WaitDelay = time.Second
	return h
}

// start runs the host, and returns when ready has. If either fails, the host is stopped.
func (h *host) start(ctx context.Context, timeout time.Duration, ready func(context.Context) error) (err error) {
	if h.stdin, err = h.cmd.StdinPipe(); err == nil {
		err = h.cmd.Start()
	}
	if err != nil {
		return fmt.Errorf("start %s: %w", h.name, err)
	}
	waiting, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	go func() {
		_ = h.cmd.Wait() // failure reads the outcome from ProcessState
		close(h.exited)
		cancel()
	}()
	if err = ready(waiting); err == nil {
		return nil
	}
	select {
	case <-h.exited:
		err = h.failure()
		h.stop()
	default:
		h.stop()
		err = h.explain(err.Error())
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}

func (h *host) stop() {
	h.stdin.Close()
	select {
	case <-h.exited:
	case <-time.After(stopTimeout):
	}
	// Children may outlive the first process. The signal fails only if there are none.
	_ = syscall.Kill(-h.cmd.Process.Pid, syscall.SIGKILL)
	<-h.exited
}

// failure says how a host that has exited ended.
func (h *host) failure() error { return h.explain(fmt.Sprintf("ended (%s)", h.cmd.ProcessState)) }

// explain follows what a host did with what it printed. The host must have exited.
func (h *host) explain(what string) error {
	lines := append([]string{fmt.Sprintf("the lab's %s %s", h.name, what)}, h.output.lastLines()...)
	return errors.New(strings.Join(lines, "\n  "))
}
