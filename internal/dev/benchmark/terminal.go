package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
)

const (
	columns, lines = 160, 45
	// screenTimeout is how long any one screen is waited for.
	screenTimeout = 10 * time.Minute
	// frameGap is the silence that ends a frame. One frame can take several reads.
	frameGap = 4 * time.Millisecond
)

// A terminal runs the dashboard in a pty. Output is timed as it is read and drawn
// only on demand, so that the emulator's own work is in no figure.
type terminal struct {
	process *exec.Cmd
	pty     *os.File
	screen  *vt.Emulator
	output  chan output
	started time.Time
	latest  time.Time // when the newest output received was read
	bytes   int       // received so far
	undrawn []byte
}

type output struct {
	at   time.Time
	data []byte
}

func (b *bench) open(ctx context.Context, binary string, args ...string) (*terminal, error) {
	t := &terminal{
		process: exec.CommandContext(ctx, binary, args...),
		screen:  vt.NewEmulator(columns, lines),
		output:  make(chan output, 1024),
		started: time.Now(),
	}
	t.process.Env = []string{"HOME=" + b.dir, "TERM=xterm-256color", "COLORTERM=truecolor", "LANG=C.UTF-8"}
	var err error
	if t.pty, err = pty.StartWithSize(t.process, &pty.Winsize{Cols: columns, Rows: lines}); err != nil {
		return nil, fmt.Errorf("start %s: %w", binary, err)
	}
	go io.Copy(t.pty, t.screen) //nolint:errcheck // the emulator's replies, which end with the pty
	go t.read()
	return t, nil
}

func (t *terminal) read() {
	defer close(t.output)
	buffer := make([]byte, 64<<10)
	for {
		n, err := t.pty.Read(buffer)
		if err != nil {
			return
		}
		t.output <- output{time.Now(), append([]byte(nil), buffer[:n]...)}
	}
}

// receive takes the next output, and reports whether there was any within a time.
func (t *terminal) receive(within time.Duration) (bool, error) {
	select {
	case o, running := <-t.output:
		if !running {
			return false, fmt.Errorf("jitdash ended, showing:\n%s", t.draw())
		}
		t.latest, t.bytes, t.undrawn = o.at, t.bytes+len(o.data), append(t.undrawn, o.data...)
		return true, nil
	case <-time.After(within):
		return false, nil
	}
}

// draw returns the screen as it stands after all the output received.
func (t *terminal) draw() string {
	_, _ = t.screen.Write(t.undrawn) // fails only once closed
	t.undrawn = nil
	return t.screen.String()
}

// await returns how long after its start the dashboard first showed something.
func (t *terminal) await(what milestone) (time.Duration, error) {
	for deadline := time.Now().Add(screenTimeout); !what.shown(t.draw()); {
		if received, err := t.receive(time.Until(deadline)); err != nil {
			return 0, err
		} else if !received {
			return 0, fmt.Errorf("no sign of %s in:\n%s", what.name, t.draw())
		}
	}
	return t.latest.Sub(t.started), nil
}

// idle lets time pass.
func (t *terminal) idle(d time.Duration) error {
	for end := time.Now().Add(d); time.Now().Before(end); {
		if _, err := t.receive(time.Until(end)); err != nil {
			return err
		}
	}
	return nil
}

// press returns the time from a key to the last byte of the frame that follows.
func (t *terminal) press(key string) (time.Duration, error) {
	pressed := time.Now()
	if _, err := t.pty.WriteString(key); err != nil {
		return 0, err
	}
	for wait := 5 * time.Second; ; {
		received, err := t.receive(wait)
		switch answered := t.latest.After(pressed); {
		case err != nil:
			return 0, err
		case !received && !answered:
			return 0, fmt.Errorf("the key %q changed nothing in:\n%s", key, t.draw())
		case !received:
			return t.latest.Sub(pressed), nil
		case answered:
			wait = frameGap
		}
	}
}

func (t *terminal) usage() (usage, error) { return usageOf(t.process.Process.Pid) }

func (t *terminal) close() {
	stop(t.process)
	t.pty.Close()
}
