package lab

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"jitdash/ruby"
)

const (
	bootTimeout = 2 * time.Minute

	// YJIT compiles a method of a large application at its 120th call.
	warmupVisits  = 150 // to each path on each host
	warmupTimeout = 45 * time.Second
)

// supervisor runs a command that knows nothing of the lab. When its standard input closes, it ends
// the process group and removes the lab's folder, which ends any Ruby that has left the group.
const supervisor = `ulimit -c 0
exec 3<&0 </dev/null
(trap '' TERM; cat <&3; kill -TERM 0; sleep 5; rm -rf "$2"; kill -KILL 0) >/dev/null 2>&1 &
exec /bin/sh -c "$1" 3<&-`

// command is the user's own application.
type command struct {
	script   string
	paths    []string
	variants variants
	path     string // PATH
	dir      string // the lab's folder
	ports    []string
}

// startCommand starts the user's application, and warms it up.
func (l *Lab) startCommand(ctx context.Context, options Options) error {
	c, err := newCommand(options, l.variants)
	if err != nil {
		return err
	}
	if l.header, err = parseHeaders(options.Headers); err != nil {
		return err
	}
	if l.dir, err = os.MkdirTemp("", "jitdash-lab-"); err == nil {
		l.dir, err = filepath.Abs(l.dir)
	}
	if c.dir = l.dir; err != nil {
		return fmt.Errorf("make the lab's folder: %w", err)
	}
	if err := errors.Join(c.writeFiles(), c.reservePorts()); err != nil {
		return fmt.Errorf("prepare the lab: %w", err)
	}

	start := func(ctx context.Context, i int) (*host, error) {
		h := c.host(i)
		return h, h.start(ctx, bootTimeout, func(ctx context.Context) error { return l.checkHost(ctx, c, h, i) })
	}
	// One of each goes first, so that a fault shows soon.
	options.Progress("starting the application", 0)
	if err := l.startHosts(ctx, 0, len(l.variants), start); err != nil {
		return err
	}
	options.Progress("starting the application", 1.0/hostsPerVariant)
	if err := l.startHosts(ctx, len(l.variants), l.variants.hosts(), start); err != nil {
		return err
	}
	l.Development = c.told("development")

	next := -1
	l.nextPath = func() string {
		next++
		return c.paths[next%len(c.paths)]
	}
	l.warmUp(ctx, warmupVisits*len(c.paths), options.Progress)
	return ctx.Err()
}

func newCommand(options Options, all variants) (*command, error) {
	c := &command{script: options.Command, variants: all, path: os.Getenv("PATH")}
	var err error
	if c.paths, err = parsePaths(options.Requests); err != nil {
		return nil, err
	}
	if options.Ruby != "" {
		program, err := exec.LookPath(options.Ruby)
		if err != nil || filepath.Base(program) != "ruby" {
			return nil, fmt.Errorf("with --command, --ruby must be a program named ruby, and %q is not", options.Ruby)
		}
		folder, err := filepath.Abs(filepath.Dir(program))
		c.path = folder + ":" + c.path
		return c, err
	}
	return c, nil
}

func (c *command) writeFiles() error {
	inject, err := ruby.Lab.ReadFile("lab/inject.rb")
	folder := filepath.Join(c.dir, "jitdash_lab")
	return errors.Join(err, writeProbe(c.dir), os.Mkdir(filepath.Join(c.dir, "tmp"), 0o700), os.Mkdir(folder, 0o700),
		os.WriteFile(filepath.Join(folder, "inject.rb"), inject, 0o600))
}

// reservePorts finds two free ports for each host. All are held at once, so that they differ.
func (c *command) reservePorts() error {
	for range 2 * c.variants.hosts() {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return err
		}
		defer listener.Close()
		c.ports = append(c.ports, fmt.Sprint(listener.Addr().(*net.TCPAddr).Port))
	}
	return nil
}

var jitOption = regexp.MustCompile(`^--(enable[=-]|disable[=-])?[myzr]?jit`)

func (c *command) host(i int) *host {
	web, metrics := c.ports[2*i], c.ports[2*i+1]
	options := slices.DeleteFunc(strings.Fields(os.Getenv("RUBYOPT")), jitOption.MatchString)
	options = append(options, c.variants.of(i).options...)
	cmd := exec.Command("/bin/sh", "-c", supervisor, "jitdash-lab", c.script, c.dir)
	cmd.Env = append(environmentWithout(jitVariables...),
		"PATH="+c.path, "TMPDIR="+filepath.Join(c.dir, "tmp"),
		"RUBYOPT="+strings.Join(append(options, "-rjitdash_lab/inject"), " "),
		"RUBYLIB="+strings.TrimSuffix(c.dir+":"+os.Getenv("RUBYLIB"), ":"),
		"PORT="+web, "JITDASH_LAB_PORT="+metrics,
		// Rails would listen on every address, refuse a second server, and fork from Spring's Ruby.
		"BINDING=127.0.0.1", "PIDFILE="+filepath.Join(c.dir, web+".pid"), "DISABLE_SPRING=1",
	)
	h := newHost(i, cmd)
	cmd.Stdout = cmd.Stderr
	h.web, h.metrics = "127.0.0.1:"+web, "127.0.0.1:"+metrics
	return h
}

// told reports whether ruby/lab/inject.rb has left a file with some news.
func (c *command) told(news string) bool {
	_, err := os.Stat(filepath.Join(c.dir, news))
	return err == nil
}
