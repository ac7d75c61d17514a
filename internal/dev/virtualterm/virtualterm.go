// Package virtualterm runs a program in a pty and keeps the screen that a user
// would see. Tests and the manual's pictures drive the real binary through it.
package virtualterm

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
)

// Terminal is a running program and its screen.
type Terminal struct {
	cmd    *exec.Cmd
	pty    *os.File
	exited chan struct{}

	mu      sync.Mutex
	screen  Screen
	changed chan struct{} // closed and replaced at each write to the screen
}

// Screen is what the program has shown so far.
type Screen struct {
	*vt.Emulator
	Title string
	Bells int
	Bytes int // of output
}

// Start runs cmd in a new session on a terminal of the given size. If the terminal
// is not its controlling one, closing it sends no SIGHUP. Setup, if not nil, may
// prepare the screen before the program asks about it.
func Start(cmd *exec.Cmd, width, height int, controlling bool, setup func(*vt.Emulator)) (*Terminal, error) {
	size := &pty.Winsize{Cols: uint16(width), Rows: uint16(height)}
	master, err := pty.StartWithAttrs(cmd, size, &syscall.SysProcAttr{Setsid: true, Setctty: controlling})
	if err != nil {
		return nil, fmt.Errorf("starting %s in a pty: %w", cmd.Path, err)
	}
	t := &Terminal{cmd: cmd, exited: make(chan struct{}), changed: make(chan struct{})}
	go func() {
		_ = cmd.Wait() // Exit reports the outcome
		close(t.exited)
	}()
	if t.pty, err = interruptible(master); err != nil {
		_ = cmd.Process.Kill()
		return nil, err
	}
	t.screen.Emulator = vt.NewEmulator(width, height)
	t.screen.SetCallbacks(vt.Callbacks{
		Bell:  func() { t.screen.Bells++ },
		Title: func(title string) { t.screen.Title = title },
	})
	if setup != nil {
		setup(t.screen.Emulator)
	}
	go t.answer()
	go t.display()
	return t, nil
}

// interruptible reopens a file so that Close takes effect during a Read.
func interruptible(f *os.File) (*os.File, error) {
	defer f.Close()
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	fd, err := syscall.Dup(int(f.Fd()))
	if err == nil {
		syscall.CloseOnExec(fd)
		err = syscall.SetNonblock(fd, true)
	}
	if err != nil {
		return nil, fmt.Errorf("reopening the pty: %w", err)
	}
	return os.NewFile(uintptr(fd), f.Name()), nil
}

// answer passes on the emulator's replies to queries. It goes on reading them
// after a hang-up, as the emulator blocks on one that nobody reads.
func (t *Terminal) answer() {
	if _, err := io.Copy(t.pty, t.screen.Emulator); err != nil {
		_, _ = io.Copy(io.Discard, t.screen.Emulator)
	}
}

func (t *Terminal) display() {
	defer t.screen.InputPipe().(io.Closer).Close()
	for buffer := make([]byte, 1<<16); ; {
		n, err := t.pty.Read(buffer)
		if err != nil {
			return
		}
		t.mu.Lock()
		_, _ = t.screen.Write(buffer[:n]) // fails only once closed
		t.screen.Bytes += n
		close(t.changed)
		t.changed = make(chan struct{})
		t.mu.Unlock()
	}
}

// Type sends keys as the bytes that a terminal would.
func (t *Terminal) Type(keys string) error {
	_, err := io.WriteString(t.pty, keys)
	return err
}

// Await waits until ready is true of the screen, which holds still during the call.
func (t *Terminal) Await(ctx context.Context, ready func(Screen) bool) error {
	for {
		t.mu.Lock()
		done, changed := ready(t.screen), t.changed
		t.mu.Unlock()
		if done {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			t.mu.Lock()
			defer t.mu.Unlock()
			return fmt.Errorf("%w; the screen shows:\n%s", ctx.Err(), t.screen.String())
		}
	}
}

// Showing returns a condition for Await: that every text is on the screen.
func Showing(texts ...string) func(Screen) bool {
	return func(s Screen) bool {
		shown := s.String()
		for _, text := range texts {
			if !strings.Contains(shown, text) {
				return false
			}
		}
		return true
	}
}

// HangUp closes the terminal, as a dropped link does.
func (t *Terminal) HangUp() error { return t.pty.Close() }

// Exit waits for the program to end and returns its exit code, or -1 if a signal killed it.
func (t *Terminal) Exit(ctx context.Context) (int, error) {
	select {
	case <-t.exited:
		return t.cmd.ProcessState.ExitCode(), nil
	case <-ctx.Done():
		return 0, fmt.Errorf("waiting for the program to exit: %w", ctx.Err())
	}
}

// Close ends the program if it is still running, and frees the terminal.
func (t *Terminal) Close() {
	_ = t.cmd.Process.Kill()
	<-t.exited
	_ = t.pty.Close()
}
