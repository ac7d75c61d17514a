package lab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"jitdash/internal/read/traffic"
	"jitdash/internal/setting"
	"jitdash/ruby"
)

// DefaultBootTimeout is how long a server may take to answer its first request.
const DefaultBootTimeout = 2 * time.Minute

// App is an application that can be started with any setting, and the requests to send it.
type App struct {
	Mix *traffic.Mix

	command     string // "" for the lab's own application
	fromFile    bool   // the requests are
	header      http.Header
	private     bool // the requests may hold secrets, which a server may print
	bootTimeout time.Duration
	someFailed  bool          // TryRequests has dropped a request
	patience    time.Duration // after which a server that does not answer counts as hung
	client      *http.Client
}

var publicHeader = regexp.MustCompile(`^(Host|User-Agent|Accept.*|X-Forwarded-.*)$`)

// NewApp checks the options that describe an application, and reads its requests.
func NewApp(o Options) (*App, error) {
	a := &App{
		command: strings.TrimSpace(o.Command), fromFile: o.RequestsFile != "", client: newClient(),
		patience: cmp.Or(o.Patience, defaultPatience), bootTimeout: cmp.Or(o.BootTimeout, DefaultBootTimeout),
	}
	var err error
	switch {
	case a.command == "" && (a.fromFile || len(o.Requests)+len(o.Headers) > 0):
		err = errors.New("--request, --requests and --request-header are for your own application: name it with --command")
	case a.fromFile && len(o.Requests) > 0:
		err = errors.New("give --request or --requests, not both: a path can be a line of the file")
	case a.command == "":
		a.Mix = forumRequests()
	case a.fromFile:
		a.Mix, err = traffic.Read(o.RequestsFile, o.AllowWrites)
	default:
		a.Mix, err = traffic.OfPaths(o.Requests)
	}
	if err != nil {
		return nil, err
	}
	if a.header, err = traffic.ParseHeaders(o.Headers); err != nil {
		return nil, err
	}
	a.private = a.fromFile
	for name := range a.header {
		a.private = a.private || !publicHeader.MatchString(name)
	}
	// Rails's force_ssl would redirect every request.
	if a.header.Get("X-Forwarded-Proto") == "" {
		a.header.Set("X-Forwarded-Proto", "https")
	}
	return a, nil
}

// Start starts a server, and returns once it answers and its probe shows the setting's JIT.
// The name stands for it in errors.
func (a *App) Start(ctx context.Context, name string, s setting.Setting) (*Host, error) {
	h := &Host{name: name, client: a.client, exited: make(chan struct{})}
	start := a.startCommand
	if a.command == "" {
		start = a.startForum
	}
	err := h.makeFolder()
	if err == nil {
		err = start(ctx, h, s)
	}
	if err != nil {
		h.removeFolder()
		return nil, err
	}
	return h, nil
}

// makeFolder gives the host the probe, the lab's Ruby and a place for its temporary files.
func (h *Host) makeFolder() (err error) {
	if h.dir, err = os.MkdirTemp("", "jitdash-lab-"); err == nil {
		h.dir, err = filepath.Abs(h.dir)
	}
	if err == nil {
		err = errors.Join(os.CopyFS(h.dir, ruby.Lab), os.Mkdir(filepath.Join(h.dir, "tmp"), 0o700),
			os.Rename(filepath.Join(h.dir, "lab"), filepath.Join(h.dir, "jitdash_lab")),
			os.WriteFile(filepath.Join(h.dir, "jitdash_probe.rb"), []byte(ruby.Probe), 0o600))
	}
	if err != nil {
		return fmt.Errorf("make the lab's folder: %w", err)
	}
	return nil
}

func (h *Host) removeFolder() {
	_ = os.RemoveAll(h.dir) // what is left is in the system's folder for temporary files
}
