//go:build integration

// Package browser opens the HTML report in headless Chromium, and checks what a reader would see.
package browser

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"testing"
	"time"

	"jitdash/internal/dev/testserver"
)

// tab speaks the DevTools protocol to one page, over a pipe.
type tab struct {
	out      *os.File
	in       *os.File
	replies  *bufio.Reader
	session  string
	sent     int
	loaded   bool
	requests []string // since the page was opened
}

type params = map[string]any

func openTab(t *testing.T) *tab {
	args := []string{
		"--headless", "--remote-debugging-pipe", "--user-data-dir=" + t.TempDir(), "--disable-gpu", "--disable-quic",
		"--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync",
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // without which it refuses to run as root
	}
	commands, out, err := os.Pipe()
	check(t, err)
	in, replies, err := os.Pipe()
	check(t, err)
	cmd := exec.Command(testserver.Chromium(t), args...)
	cmd.ExtraFiles = []*os.File{commands, replies}
	cmd.Stderr, cmd.WaitDelay = io.Discard, time.Minute // so that Wait waits for its children too
	check(t, cmd.Start())
	_, _ = commands.Close(), replies.Close()
	t.Cleanup(func() {
		_ = out.Close() // which ends it
		_, _ = cmd.Wait(), in.Close()
	})

	p := &tab{out: out, in: in, replies: bufio.NewReader(in)}
	var ids struct{ TargetID, SessionID string }
	p.call(t, "Target.createTarget", params{"url": "about:blank"}, &ids)
	p.call(t, "Target.attachToTarget", params{"targetId": ids.TargetID, "flatten": true}, &ids)
	p.session = ids.SessionID
	p.call(t, "Page.enable", params{}, nil)
	p.call(t, "Network.enable", params{}, nil)
	// The page must ask for nothing even without its policy, which a mail program may drop.
	p.call(t, "Page.setBypassCSP", params{"enabled": true}, nil)
	return p
}

// open loads a page, and forgets earlier requests.
func (p *tab) open(t *testing.T, url string) {
	p.loaded, p.requests = false, nil
	p.call(t, "Page.navigate", params{"url": url}, nil)
	for !p.loaded {
		p.read(t)
	}
}

// screen is what a page is shown on.
type screen struct {
	width  int
	scheme string // "light" or "dark"
}

func (s screen) isPhone() bool { return s.width < 600 }

func (p *tab) showOn(t *testing.T, s screen) {
	p.call(t, "Emulation.setDeviceMetricsOverride",
		params{"width": s.width, "height": 844, "deviceScaleFactor": 1, "mobile": s.isPhone()}, nil)
	p.call(t, "Emulation.setEmulatedMedia",
		params{"features": []params{{"name": "prefers-color-scheme", "value": s.scheme}}}, nil)
}

// eval decodes the value of a script.
func (p *tab) eval(t *testing.T, script string, value any) {
	t.Helper()
	var reply struct {
		Result           struct{ Value json.RawMessage }
		ExceptionDetails json.RawMessage
	}
	p.call(t, "Runtime.evaluate", params{"expression": script, "returnByValue": true}, &reply)
	if reply.ExceptionDetails != nil {
		t.Fatalf("the script failed: %s", reply.ExceptionDetails)
	}
	check(t, json.Unmarshal(reply.Result.Value, value))
}

func (p *tab) call(t *testing.T, method string, with params, result any) {
	t.Helper()
	p.sent++
	command := params{"id": p.sent, "method": method, "params": with}
	if p.session != "" {
		command["sessionId"] = p.session
	}
	text, err := json.Marshal(command)
	check(t, err)
	_, err = fmt.Fprintf(p.out, "%s\x00", text)
	check(t, err)
	reply := p.read(t)
	for reply.ID != p.sent {
		reply = p.read(t)
	}
	if reply.Error != nil {
		t.Fatalf("%s: %s", method, reply.Error)
	}
	if result != nil {
		check(t, json.Unmarshal(reply.Result, result))
	}
}

type message struct {
	ID            int
	Method        string
	Result, Error json.RawMessage
	Params        struct{ Request struct{ URL string } }
}

func (p *tab) read(t *testing.T) (m message) {
	check(t, p.in.SetReadDeadline(time.Now().Add(2*time.Minute)))
	text, err := p.replies.ReadBytes(0)
	check(t, err)
	check(t, json.Unmarshal(text[:len(text)-1], &m))
	switch m.Method {
	case "Page.loadEventFired":
		p.loaded = true
	case "Network.requestWillBeSent":
		p.requests = append(p.requests, m.Params.Request.URL)
	}
	return m
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
