//go:build integration

package rails

import (
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// process is a command in the background. It leads a process group, which ends with the test.
type process struct {
	*app
	pid    int
	log    string
	exited chan struct{}
	// advice is a part of the one line that the probe is expected to print. Any other line of its fails the test.
	advice string
	// allowed matches the lines that the probe may print any number of times.
	allowed *regexp.Regexp
}

func (a *app) start(script string, env ...string) *process {
	a.t.Helper()
	log, err := os.Create(filepath.Join(a.t.TempDir(), "log"))
	must(a.t, err)
	defer log.Close()
	cmd := a.command("exec env "+script, env...)
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = log, log, &syscall.SysProcAttr{Setpgid: true}
	must(a.t, cmd.Start())
	p := &process{app: a, pid: cmd.Process.Pid, log: log.Name(), exited: make(chan struct{})}
	go func() {
		defer close(p.exited)
		_ = cmd.Wait()
	}()
	a.t.Cleanup(func() {
		_ = syscall.Kill(-p.pid, syscall.SIGKILL)
		<-p.exited
		if said := p.output(); a.t.Failed() {
			a.t.Logf("%s said:\n%s", script, said[max(0, len(said)-1000):])
		} else if warnings := probeLine.FindAllString(said, -1); !p.expects(warnings) {
			a.t.Errorf("%s warned %q, want %q", script, warnings, p.advice)
		}
	})
	return p
}

var probeLine = regexp.MustCompile("(?m)^jitdash probe: .*\n")

func (p *process) expects(warnings []string) bool {
	if p.allowed != nil {
		warnings = slices.DeleteFunc(slices.Clone(warnings), p.allowed.MatchString)
	}
	if p.advice == "" {
		return len(warnings) == 0
	}
	return len(warnings) == 1 && strings.Contains(warnings[0], p.advice)
}

func (p *process) output() string {
	said, _ := os.ReadFile(p.log)
	return string(said)
}

// until waits for something that the process is to do soon.
func (p *process) until(done func() bool) {
	p.t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.t.Fatal("waited in vain")
		}
	}
}

// family lists the running processes of the group.
func (p *process) family() []int {
	var pids []int
	paths, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, path := range paths {
		stat, _ := os.ReadFile(path)
		fields := strings.Fields(string(stat[strings.LastIndex(string(stat), ")")+1:]))
		if len(fields) > 2 && fields[0] != "Z" && fields[2] == strconv.Itoa(p.pid) {
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(path)))
			pids = append(pids, pid)
		}
	}
	return pids
}

// pss is the group's memory in bytes, as the kernel tells it.
func (p *process) pss() (bytes float64) {
	for _, pid := range p.family() {
		rollup, _ := os.ReadFile(fmt.Sprintf("/proc/%d/smaps_rollup", pid))
		if found := regexp.MustCompile(`(?m)^Pss: +(\d+)`).FindSubmatch(rollup); found != nil {
			kib, _ := strconv.ParseFloat(string(found[1]), 64)
			bytes += kib * 1024
		}
	}
	return bytes
}

// server is a process that has a page of metrics.
type server struct {
	*process
	address string
}

// serve starts a command that listens on $PORT.
func (a *app) serve(script string, env ...string) *server {
	a.t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(a.t, err)
	listener.Close()
	port := listener.Addr().(*net.TCPAddr).Port
	return &server{a.start(script, append(env, fmt.Sprint("PORT=", port))...), listener.Addr().String()}
}

// A connection for each request lets every worker have a share.
var client = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}, Timeout: time.Minute}

// answer is a response, less its body.
type answer struct {
	StatusCode int
	Header     http.Header
}

func (s *server) fetch(path string, header http.Header) (answer, string, error) {
	request, err := http.NewRequest(http.MethodGet, "http://"+s.address+path, nil)
	if err != nil {
		return answer{}, "", err
	}
	request.Header = header
	response, err := client.Do(request)
	if err != nil {
		return answer{}, "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return answer{response.StatusCode, response.Header}, string(body), err
}

// get makes a request as if through a proxy.
func (s *server) get(path string) answer {
	s.t.Helper()
	stamp := fmt.Sprint("t=", time.Now().UnixMicro())
	response, _, err := s.fetch(path, http.Header{"X-Request-Start": {stamp}, "X-Forwarded-For": {"203.0.113.9"}})
	must(s.t, err)
	return response
}

func (s *server) page() (string, error) {
	_, page, err := s.fetch("/metrics", http.Header{"Authorization": {"Bearer " + token}})
	return page, err
}

// read returns the sum of some series on the page.
func (s *server) read(series string) float64 {
	s.t.Helper()
	page, err := s.page()
	must(s.t, err)
	return total(page, series)
}

// expect waits until the page has these sums of series. A key is the beginning of a series, after
// "jitdash_". Under "#" and a key is the number of such series.
func (s *server) expect(want map[string]float64) {
	s.t.Helper()
	waitFor(s.t, func() error {
		select {
		case <-s.exited:
			s.t.Fatal("the server has ended")
		default:
		}
		page, err := s.page()
		if err != nil {
			return err
		}
		for series, value := range want {
			if got := total(page, series); got != value {
				return fmt.Errorf("%s is %v, want %v", series, got, value)
			}
		}
		return nil
	})
}

// total is NaN for series that are absent, unless it is counting them.
func total(page, series string) float64 {
	series, counting := strings.CutPrefix(series, "#")
	var sum, count float64
	for line := range strings.Lines(page) {
		if strings.HasPrefix(line, "jitdash_"+series) {
			value, _ := strconv.ParseFloat(strings.TrimSpace(line[strings.LastIndex(line, " "):]), 64)
			sum, count = sum+value, count+1
		}
	}
	switch {
	case counting:
		return count
	case count == 0:
		return math.NaN()
	}
	return sum
}

// worker makes a request, and returns the pid that answered it.
func (s *server) worker() int {
	s.t.Helper()
	pid, err := strconv.Atoi(s.get("/search?q=oak").Header.Get("X-Pid"))
	must(s.t, err)
	return pid
}
