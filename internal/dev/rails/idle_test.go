//go:build integration

package rails

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// idleShop returns a server whose requests all run decoys. A parameter makes one run a culprit too.
func idleShop(t *testing.T, env ...string) *server {
	a := probedApp(t)
	culprits, err := os.ReadFile("testdata/culprits.rb")
	must(t, err)
	must(t, os.WriteFile(filepath.Join(a.dir, "config/initializers/z_culprits.rb"), culprits, 0o600))
	s := a.serve("puma", append(env, "JITDASH_FIND_INVALIDATIONS=1")...)
	s.expect(map[string]float64{"jit_traced{": 0})
	return s
}

// says waits until a jitdash command on the server's page prints all of some texts, while requests come.
func (s *server) says(path, command string, texts ...string) {
	s.t.Helper()
	// doctor ends after a few scrapes, and watch cannot begin until both halves have served.
	p := s.start(fmt.Sprintf("sh -c 'while :; do jitdash %s %s/metrics --warmup 0; done'", command, s.address))
	p.until(func() bool {
		s.get(path)
		said := strings.Join(strings.Fields(p.output()), " ")
		for _, text := range texts {
			if !strings.Contains(said, text) {
				return false
			}
		}
		return true
	})
}

func TestALineThatKeepsThrowingCodeAwayIsNamedInOneGroup(t *testing.T) {
	t.Parallel()
	s := idleShop(t, "WEB_CONCURRENCY=0", "RUBY_YJIT_ENABLE=1")
	for range 100 {
		s.get("/search?q=oak")
	}
	s.expect(map[string]float64{"jit_traced{": 0, "#jit_traced_by": 0, "#jit_invalidated_by": 0})

	s.says("/search?q=oak&rate=1", "doctor",
		"Defining the constant RATE at config/initializers/z_culprits.rb:20 keeps throwing", "Do that once, at boot")
	s.expect(map[string]float64{"jit_traced{": 0, "#jit_invalidated_by": 1})
}

func TestATracePointIsNamedInTheHalfThatHasAJIT(t *testing.T) {
	t.Parallel()
	s := idleShop(t, "PRELOAD=1", "JITDASH_SPLIT=yjit")
	s.says("/search?q=oak&trace=1", "watch --scrape-interval 1s --step 1s --refresh 500ms",
		"TracePoint(:call) at config/initializers/z_culprits.rb:19 stopped the JIT in 1 of 1 worker", "restart the server")
	page, err := s.page()
	if must(t, err); total(page, "#jit_traced_by") != 1 || strings.Contains(page, s.dir) {
		t.Errorf("the page is\n%s", page)
	}
}
