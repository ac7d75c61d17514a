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

	"jitdash/internal/format"
)

const (
	startTimeout = time.Minute
	stopTimeout  = 3 * time.Second
)

// host is a Ruby master and its worker. Both exit when their standard input
// closes, which the system sees to even if jitdash is killed.
type host struct {
	name         string
	web, metrics string // loopback addresses

	cmd    *exec.Cmd
	stdin  io.Closer
	stderr tail
	exited chan struct{} // closed when the master has ended and stderr may be read
}

func startHost(ctx context.Context, name, program string, args []string) (*host, error) {
	h := &host{name: name, cmd: exec.Command(program, args...), exited: make(chan struct{})}
	stdout, err := h.launch()
	if err != nil {
		return nil, fmt.Errorf("start %s: %w", name, err)
	}
	listening := make(chan struct{})
	go func() {
		var web, metrics uint16
		if _, err := fmt.Fscanln(stdout, &web, &metrics); err == nil {
			h.web, h.metrics = fmt.Sprint("127.0.0.1:", web), fmt.Sprint("127.0.0.1:", metrics)
			close(listening)
		}
		// Nothing more is wanted from stdout, but a full pipe would block Ruby.
		_, _ = io.Copy(io.Discard, stdout)
	}()

	select {
	case <-listening:
		return h, nil
	case <-h.exited:
		err = h.failure()
	case <-time.After(startTimeout):
		err = fmt.Errorf("the lab's %s did not start within %s", name, format.Duration(startTimeout))
	case <-ctx.Done():
		err = ctx.Err()
	}
	h.stop()
	return nil, err
}

func (h *host) launch() (stdout io.Reader, err error) {
	h.cmd.Env, h.cmd.Stderr = environment(), &h.stderr
	// A group of its own keeps the terminal's ctrl-c and ctrl-z from the host.
	h.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	// The worker of a dead master holds stderr open until Wait closes its stdin.
	h.cmd.WaitDelay = time.Second
	if h.stdin, err = h.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	if stdout, err = h.cmd.StdoutPipe(); err != nil {
		return nil, err
	}
	if err = h.cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		defer close(h.exited)
		_ = h.cmd.Wait() // failure reads the outcome from ProcessState
	}()
	return stdout, nil
}

func (h *host) stop() {
	h.stdin.Close()
	select {
	case <-h.exited:
	case <-time.After(stopTimeout):
		_ = syscall.Kill(-h.cmd.Process.Pid, syscall.SIGKILL) // it fails only if they have just ended
		<-h.exited
	}
}

// failure says how a host that has exited ended.
func (h *host) failure() error {
	lines := []string{fmt.Sprintf("the lab's %s ended (%s)", h.name, h.cmd.ProcessState)}
	for line := range strings.Lines(string(h.stderr)) {
		lines = append(lines, format.Plain(strings.TrimSpace(line)))
	}
	return errors.New(strings.Join(lines, "\n  "))
}

// tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	const keep = 1024
	*t = append(*t, p...)
	*t = (*t)[max(0, len(*t)-keep):]
	return len(p), nil
}
