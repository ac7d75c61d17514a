package lab

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"jitdash/internal/format"
	"jitdash/ruby"
)

// startForum starts the lab's own application.
func (l *Lab) startForum(ctx context.Context, options Options) error {
	program, err := findRuby(ctx, options.Ruby, l.variants[1:])
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "jitdash-lab-")
	if err != nil {
		return fmt.Errorf("write the lab's application: %w", err)
	}
	// A host that listens has read all its source, so even a kill leaves no files.
	defer os.RemoveAll(dir)
	if err = errors.Join(os.CopyFS(dir, ruby.Lab), writeProbe(dir)); err != nil {
		return fmt.Errorf("write the lab's application: %w", err)
	}

	random := rand.New(rand.NewPCG(1, 1))
	l.Ruby, l.nextPath = program.version, func() string { return visit(random) }
	return l.startHosts(ctx, 0, l.variants.hosts(), func(ctx context.Context, i int) (*host, error) {
		args := append(slices.Clone(l.variants.of(i).options), filepath.Join(dir, "lab", "host.rb"))
		cmd := exec.Command(program.path, args...)
		cmd.Env = environment()
		h := newHost(i, cmd)
		stdout, err := cmd.StdoutPipe()
		if err != nil {
			return nil, err
		}
		return h, h.start(ctx, startTimeout, func(ctx context.Context) error { return readPorts(ctx, h, stdout) })
	})
}

func writeProbe(dir string) error {
	return os.WriteFile(filepath.Join(dir, "jitdash_probe.rb"), []byte(ruby.Probe), 0o600)
}

// readPorts waits for the line in which a host names its two ports.
func readPorts(ctx context.Context, h *host, stdout io.Reader) error {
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
		return nil
	case <-ctx.Done():
		return fmt.Errorf("did not start within %s", format.Duration(startTimeout))
	}
}

// visit picks what a visitor to the forum asks for.
func visit(random *rand.Rand) string {
	viewer := fmt.Sprint("?viewer=", random.IntN(60))
	switch pick := random.IntN(100); {
	case pick < 45:
		return fmt.Sprint("/t/", random.IntN(100), viewer)
	case pick < 80:
		return "/latest" + viewer
	case pick < 90:
		return fmt.Sprint("/u/", random.IntN(60), ".json", viewer)
	}
	terms := []string{"heap", "cahce", "ruby", "fibre"}
	return "/search" + viewer + "&q=" + terms[random.IntN(len(terms))]
}
