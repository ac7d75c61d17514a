package lab

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"jitdash/internal/format"
	"jitdash/internal/read/traffic"
	"jitdash/internal/setting"
)

// supervisor runs a command that knows nothing of the lab. When its standard input closes, it ends
// the process group and removes the host's folder, which ends any Ruby that has left the group.
const supervisor = `ulimit -c 0
exec 3<&0 </dev/null
(trap '' TERM; cat <&3; kill -TERM 0; sleep 5; rm -rf "$2"; kill -KILL 0) >/dev/null 2>&1 &
exec /bin/sh -c "$1" 3<&-`

// startCommand starts the user's application.
func (a *App) startCommand(ctx context.Context, h *Host, s setting.Setting) (err error) {
	for _, address := range []*string{&h.web, &h.metrics} {
		if *address, err = freeAddress(); err != nil {
			return fmt.Errorf("find a port for the lab: %w", err)
		}
	}
	cmd := exec.Command("/bin/sh", "-c", supervisor, "jitdash-lab", a.command, h.dir)
	if cmd.Env, err = h.environment(s); err != nil {
		return err
	}
	cmd.Stdout = &h.output
	return h.start(ctx, cmd, a.bootTimeout, func(ctx context.Context) error {
		if err := a.awaitAnswer(ctx, h); err != nil {
			return err
		}
		return h.checkJIT(ctx, s)
	})
}

// givenOut holds the addresses that hosts have been given. The system could offer one again before its host listens.
var givenOut sync.Map

func freeAddress() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	defer listener.Close()
	if _, taken := givenOut.LoadOrStore(listener.Addr().String(), true); taken {
		return freeAddress()
	}
	return listener.Addr().String(), nil
}

var jitOption = regexp.MustCompile(`^--(enable[=-]|disable[=-])?[myzr]?jit`)

// environment is the user's own, in which only the setting chooses the JIT.
func (h *Host) environment(s setting.Setting) ([]string, error) {
	// Rails would add the lab's requests to the very log that they may have come from.
	env := slices.Concat(environmentWithout(jitVariables...), []string{"RAILS_LOG_TO_STDOUT=1"}, s.Env)
	get := func(name string) (value string) {
		for _, entry := range env {
			if rest, ok := strings.CutPrefix(entry, name+"="); ok {
				value = rest
			}
		}
		return value
	}
	if s.Ruby != "" {
		program, err := exec.LookPath(s.Ruby)
		if err == nil {
			program, err = filepath.Abs(program)
		}
		if err != nil || filepath.Base(program) != "ruby" {
			return nil, fmt.Errorf("with --command, --ruby must be a program named ruby, and %q is not", s.Ruby)
		}
		env = append(env, "PATH="+filepath.Dir(program)+":"+get("PATH"))
	}
	options := slices.Concat(slices.DeleteFunc(strings.Fields(get("RUBYOPT")), jitOption.MatchString), s.RubyOptions())
	_, web, _ := strings.Cut(h.web, ":")
	_, metrics, _ := strings.Cut(h.metrics, ":")
	return append(env,
		"TMPDIR="+filepath.Join(h.dir, "tmp"),
		"RUBYOPT="+strings.Join(append(options, "-rjitdash_lab/inject"), " "),
		"RUBYLIB="+strings.TrimSuffix(h.dir+":"+get("RUBYLIB"), ":"),
		"PORT="+web, "JITDASH_LAB_PORT="+metrics,
		// Rails would listen on every address, refuse a second server, and fork from Spring's Ruby.
		"BINDING=127.0.0.1", "PIDFILE="+filepath.Join(h.dir, "server.pid"), "DISABLE_SPRING=1",
	), nil
}

// awaitAnswer asks for Rails's health check until there is any answer. It sends none of the user's requests,
// so what a server prints as it fails to start holds no secret of theirs.
func (a *App) awaitAnswer(ctx context.Context, h *Host) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	// A master accepts connections that its failing workers never answer.
	go func() {
		poll(ctx, func() bool { return h.told("failed") })
		cancel()
	}()
	header := http.Header{"User-Agent": {"jitdash"}} // which the probe does not time
	answered := poll(ctx, func() bool {
		_, err := h.send(ctx, &traffic.Request{Method: http.MethodGet, Target: "/up"}, header)
		return err == nil
	})
	switch {
	case answered:
		return nil
	case h.told("failed"):
		return errors.New("has a worker that cannot load the application")
	}
	return fmt.Errorf("did not answer at %s within %s. The command must serve HTTP on the port in $PORT. "+
		"If it only needs longer, raise --boot-timeout", h.web, format.Duration(a.bootTimeout))
}

// InDevelopment reports whether the host runs Rails in development mode, which production does not resemble.
func (h *Host) InDevelopment() bool { return h.told("development") }

// told reports whether ruby/lab/inject.rb has left a file with some news.
func (h *Host) told(news string) bool {
	_, err := os.Stat(filepath.Join(h.dir, news))
	return err == nil
}
