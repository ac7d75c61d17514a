package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"jitdash/internal/dev/fixture"
)

// threeArms writes a recording in which yjit halves Ruby time and zjit takes a quarter off, and returns its path.
func threeArms(t *testing.T, changeZJIT func(*fixture.Host)) string {
	t.Helper()
	w := fixture.New(time.Unix(1798200000, 0))
	w.Minutes, w.Scrape = 20, time.Minute
	for i := range 3 {
		w.Hosts[3+i].Slowdown = -1.0 / 3
		zjit := fixture.Host{Name: fmt.Sprint("z-", i), Group: "zjit", Candidate: true}
		changeZJIT(&zjit)
		w.Hosts = append(w.Hosts, zjit)
	}
	return fixture.File(t, w.Store(fixture.Parse(t, `target job="shop",instance="$host",variant="$group"
		summary rails_request_duration_seconds{controller="$controller",action="$action"} ruby
		counter rails_requests_total{status="$status"} requests`)))
}

func TestCheckPassesOnlyIfEveryArmDoes(t *testing.T) {
	t.Parallel()
	check := func(file string) []string { return []string{"check", file, "--arms", "variant"} }
	expect(t, 0, check(threeArms(t, func(*fixture.Host) {})), "FASTER  yjit (best): ", "FASTER  zjit: ")
	failing := threeArms(t, func(h *fixture.Host) { h.Errors = 0.05 })
	expect(t, 1, check(failing), "ROLL BACK  zjit: Error rate", "FASTER  yjit (best): ")
	expect(t, 0, []string{"doctor", failing, "--arms", "variant"}, "yjit: baseline", "zjit: Error rate")
	silent := threeArms(t, func(h *fixture.Host) { h.To = 8 })
	expect(t, 3, check(silent), "CANNOT TELL  zjit: ", "FASTER  yjit (not surely best): ")
}

func TestDoctorOffersArms(t *testing.T) {
	t.Parallel()
	pooled := []string{"doctor", threeArms(t, func(*fixture.Host) {}), "--candidate", "variant!=interp"}
	expect(t, 0, pooled, "Next step                 The group not interp pools different values of variant")
}

func TestARecordingHoldsAllArms(t *testing.T) {
	t.Parallel()
	saved := filepath.Join(t.TempDir(), "saved.om.gz")
	expect(t, 0, []string{"record", threeArms(t, func(*fixture.Host) {}), "--arms", "variant", "--output", saved})
	expect(t, 0, []string{"report", saved, "--format", "csv"}, ",arm,best\n", ",yjit,true\n", ",zjit,false\n")
	expect(t, 0, []string{"watch", saved}, "FASTER for yjit", "FASTER for zjit")
	// A flag's candidate takes the place of the recorded arms.
	expect(t, 0, []string{"check", saved, "--candidate", "variant=zjit"}, "FASTER  Total time", `left out: "yjit"`)
}

func TestPagesHaveArms(t *testing.T) {
	_, pages := servePages(t)
	var groups []string
	for i, variant := range []string{"interp", "interp", "small", "large"} {
		groups = append(groups, fmt.Sprintf(`{"targets": [%q], "labels": {"variant": %q}}`,
			strings.TrimSuffix(pages[i], "/metrics"), variant))
	}
	targets := filepath.Join(t.TempDir(), "targets.json")
	if err := os.WriteFile(targets, []byte("["+strings.Join(groups, ",")+"]"), 0o600); err != nil {
		t.Fatal(err)
	}
	args := append([]string{"report", "--targets", targets, "--arms", "variant", "--format", "csv"}, pages[4:]...)
	expect(t, 0, args, ",large,false\n", ",small,false\n")
}
