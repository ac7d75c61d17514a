package testserver

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// Kind names a server.
type Kind string

// The servers that .ci/install installs.
const (
	Prometheus2     Kind = "prometheus2"
	Prometheus3     Kind = "prometheus3"
	VictoriaMetrics Kind = "victoriametrics"
	Thanos          Kind = "thanos" // its Query Frontend
)

// Kinds lists every Kind.
var Kinds = []Kind{Prometheus2, Prometheus3, VictoriaMetrics, Thanos}

const (
	anyQuery    = "/api/v1/query?query=1"
	receiveFlag = "--web.enable-remote-write-receiver"
)

func (k Kind) program(t testing.TB, name string) string {
	t.Helper()
	if k == Prometheus3 {
		return find(t, Tool("prometheus3", name))
	}
	return find(t, name)
}

// Server is a running server, which stops with its test.
type Server struct {
	URL string

	t         testing.TB
	command   []string
	readyPath string
	log       string
	exited    chan struct{}
	stop      func()
}

// Load starts a server that holds the samples of some OpenMetrics files, gzipped or not.
func Load(t testing.TB, kind Kind, files ...string) *Server {
	t.Helper()
	switch kind {
	case Thanos:
		return StartThanos(t, files...).Frontend
	case VictoriaMetrics:
		program, data := []string{find(t, "victoria-metrics")}, "-storageDataPath="+t.TempDir()
		s := start(t, program, "-httpListenAddr", anyQuery, data, "-retentionPeriod=100y")
		for _, file := range files {
			s.importInto(file)
		}
		return s
	}
	return startPrometheus(t, kind, importBlocks(t, kind, files), "")
}

// importBlocks returns a Prometheus data directory with the samples of some files.
func importBlocks(t testing.TB, kind Kind, files []string) string {
	t.Helper()
	data := t.TempDir()
	for _, file := range files {
		plain := filepath.Join(t.TempDir(), "samples.om")
		if err := os.WriteFile(plain, unpack(t, file), 0o600); err != nil {
			t.Fatal(err)
		}
		promtool := exec.Command(kind.program(t, "promtool"), "tsdb", "create-blocks-from", "openmetrics", plain, data)
		if out, err := promtool.CombinedOutput(); err != nil {
			t.Fatalf("promtool refused %s: %v\n%s", file, err, out)
		}
	}
	return data
}

// Scrape starts a Prometheus that scrapes /metrics of loopback targets ("127.0.0.1:port") each second, as one job.
func Scrape(t testing.TB, kind Kind, job string, targets ...string) *Server {
	t.Helper()
	const config = "scrape_configs: [{job_name: %s, scrape_interval: 1s, static_configs: [{targets: ['%s']}]}]"
	return Configure(t, kind, fmt.Sprintf(config, job, strings.Join(targets, "', '")))
}

// Configure starts an empty Prometheus with a configuration in YAML.
func Configure(t testing.TB, kind Kind, config string) *Server {
	t.Helper()
	return startPrometheus(t, kind, t.TempDir(), config)
}

// Receive starts an empty Prometheus 3 that accepts remote writes, native histograms included.
func Receive(t testing.TB) *Server {
	t.Helper()
	return startPrometheus(t, Prometheus3, t.TempDir(), "", receiveFlag)
}

func startPrometheus(t testing.TB, kind Kind, data, config string, flags ...string) *Server {
	t.Helper()
	path := filepath.Join(t.TempDir(), "prometheus.yml")
	if err := os.WriteFile(path, []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	flags = append(flags, "--config.file="+path, "--storage.tsdb.path="+data, "--storage.tsdb.retention.time=100y")
	return start(t, []string{kind.program(t, "prometheus")}, "--web.listen-address", anyQuery, flags...)
}

func freeAddress(t testing.TB) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	// A connection that this end closes first lingers for a minute. Meanwhile the system
	// gives the port to nobody else, although a server that asks for it can have it.
	client, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	accepted, err := listener.Accept()
	if err != nil {
		t.Fatal(err)
	}
	accepted.Close()
	return listener.Addr().String()
}

func start(t testing.TB, program []string, listenFlag, readyPath string, flags ...string) *Server {
	t.Helper()
	address := freeAddress(t)
	s := &Server{URL: "http://" + address, t: t, readyPath: readyPath, log: filepath.Join(t.TempDir(), "log")}
	s.command, s.stop = slices.Concat(program, []string{listenFlag + "=" + address}, flags), func() {}
	t.Cleanup(s.Stop)
	s.Restart()
	return s
}

// Stop ends the server and waits for it.
func (s *Server) Stop() { s.stop() }

// Restart starts the server again on the same port and data, and waits until it answers.
func (s *Server) Restart() {
	s.t.Helper()
	s.Stop()
	log, err := os.Create(s.log)
	if err != nil {
		s.t.Fatal(err)
	}
	defer log.Close()
	cmd := exec.Command(s.command[0], s.command[1:]...)
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		s.t.Fatal(err)
	}
	exited := make(chan struct{})
	s.exited = exited
	go func() {
		_ = cmd.Wait()
		close(exited)
	}()
	s.stop = func() {
		_ = cmd.Process.Signal(syscall.SIGKILL)
		<-exited
	}
	s.await(func() bool {
		_, ok := s.call(http.MethodGet, s.readyPath, nil)
		return ok
	})
}

func (s *Server) await(ready func() bool) {
	s.t.Helper()
	for deadline := time.After(2 * time.Minute); !ready(); {
		select {
		case <-time.After(20 * time.Millisecond):
			continue
		case <-s.exited:
		case <-deadline:
		}
		output, _ := os.ReadFile(s.log)
		s.t.Fatalf("%s did not start:\n%s", s.command[0], output)
	}
}

func (s *Server) call(method, path string, body []byte) (reply string, ok bool) {
	req, err := http.NewRequestWithContext(s.t.Context(), method, s.URL+path, bytes.NewReader(body))
	if err != nil {
		s.t.Fatal(err)
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return "", false
	}
	defer resp.Body.Close()
	text, err := io.ReadAll(resp.Body)
	return string(text), err == nil && resp.StatusCode/100 == 2
}

// importInto loads a file into VictoriaMetrics, which takes OpenMetrics's timestamps in seconds as they are.
func (s *Server) importInto(file string) {
	s.t.Helper()
	_, imported := s.call(http.MethodPost, "/api/v1/import/prometheus", unpack(s.t, file))
	if _, flushed := s.call(http.MethodGet, "/internal/force_flush", nil); !imported || !flushed {
		s.t.Fatalf("VictoriaMetrics refused %s", file)
	}
}

func unpack(t testing.TB, file string) []byte {
	t.Helper()
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	if unzipped, err := gzip.NewReader(bytes.NewReader(text)); err == nil {
		if text, err = io.ReadAll(unzipped); err != nil {
			t.Fatal(err)
		}
	}
	return text
}
