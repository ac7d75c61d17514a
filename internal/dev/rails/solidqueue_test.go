//go:build integration

package rails

import (
	"fmt"
	"math"
	"strings"
	"syscall"
	"testing"
)

const solidQueue = "SHOP_SOLID_QUEUE=1"

// expectEveryProcess waits until the page's memory is that of the whole process group.
func (s *server) expectEveryProcess() {
	s.t.Helper()
	s.expect(map[string]float64{running: float64(len(s.family()))})
	waitFor(s.t, func() error {
		if got, want := s.read("process_pss_bytes"), s.pss(); !(math.Abs(got/want-1) < 0.02) {
			return fmt.Errorf("PSS is %.0f, and by /proc %.0f", got, want)
		}
		return nil
	})
}

func TestSolidQueueInPumaIsOnTheWebServersPage(t *testing.T) {
	// Solid Queue adds four processes. Only a server with workers can say that none has crashed.
	for mode, c := range map[string]struct{ processes, crashSeries float64 }{
		"WEB_CONCURRENCY=0": {5, 0},
		"PRELOAD=1":         {7, 1},
	} {
		t.Run(mode, func(t *testing.T) {
			s := probedApp(t).serve("puma", mode, solidQueue, "SOLID_QUEUE_IN_PUMA=1")
			s.expect(map[string]float64{running: c.processes, "jobs_total": 0, "#" + deaths: c.crashSeries})
			for range 5 {
				s.get("/enqueue?flaky=1")
			}
			counts := map[string]float64{
				served: 5, "jobs_total": 10, `job_errors_total{job_class="FlakyJob"}`: 5, "job_queue_seconds_count": 10,
				`#process_pss_bytes{worker="job-0"`: 1, `#process_pss_bytes{worker="job-1"`: 1,
			}
			s.expect(counts)
			s.expectEveryProcess()

			for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
				worker := s.titled("solid-queue-worker")
				must(t, syscall.Kill(worker, signal))
				s.waitUntilOffRoster(worker)
				s.expect(counts)
			}
			s.expect(map[string]float64{deaths: 1, running: c.processes})
		})
	}
}

func TestSolidQueueAloneHasAPageBeforeItsFirstJob(t *testing.T) {
	command := strings.TrimSpace(strings.Replace(snippet(t, "bin/jobs"), "9394", "$PORT", 1))
	s := probedApp(t).serve(command, solidQueue)
	s.expect(map[string]float64{running: 4, "jobs_total": 0, deaths: 0, "#jit_enabled": 2})
	s.expectEveryProcess()
}
