package lab

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os/exec"
	"path/filepath"
	"time"

	"jitdash/internal/format"
	"jitdash/internal/read/traffic"
	"jitdash/internal/setting"
)

// startForum starts the lab's own application.
func (a *App) startForum(ctx context.Context, h *Host, s setting.Setting) error {
	program, err := findRuby(ctx, s)
	if err != nil {
		return err
	}
	cmd := exec.Command(program.path, append(s.RubyOptions(), filepath.Join(h.dir, "jitdash_lab", "host.rb"))...)
	cmd.Env = append(environment(), s.Env...)
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	// A host that listens has read all its source, so even a kill leaves no files.
	defer h.removeFolder()
	return h.start(ctx, cmd, a.bootTimeout, func(ctx context.Context) error {
		if err := readPorts(ctx, h, stdout, a.bootTimeout); err != nil {
			return err
		}
		return h.checkJIT(ctx, s)
	})
}

// readPorts waits for the line in which a host names its two ports.
func readPorts(ctx context.Context, h *Host, stdout io.Reader, timeout time.Duration) error {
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
		return fmt.Errorf("did not start within %s", format.Duration(timeout))
	}
}

func forumRequests() *traffic.Mix {
	random, requests := rand.New(rand.NewPCG(1, 1)), make([]traffic.Request, 1000)
	for i := range requests {
		requests[i] = traffic.Request{Method: http.MethodGet, Target: visit(random)}
	}
	return traffic.NewMix(requests)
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
