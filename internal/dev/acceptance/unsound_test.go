package acceptance

import (
	"math"
	"regexp"
	"strings"

	"github.com/prometheus/prometheus/model/labels"

	"jitdash/internal/dev/fixture"
)

const (
	probe       = `worker_deaths_total`
	ownMemory   = `gauge \w*(rss|pss_bytes|resident_memory_bytes)\S* memory`
	memoryNames = `rss|memory|Mem|pss`
	crashNames  = `deaths|restarts_total`
	crashCounts = `worker_deaths_total|restarts_total`
)

// spoils changes the samples of some metrics on some hosts. A nil change drops them.
func (s *scene) spoils(metrics, hosts string, change func(*fixture.Sample)) {
	s.edits(metrics, func(now fixture.Moment, sample *fixture.Sample) bool {
		spoilt := strings.Contains(hosts, now.Name) && s.since(now) >= 0
		if spoilt && change != nil {
			change(sample)
		}
		return !spoilt || change != nil
	})
}

// spoilsTheSlowRoute makes one route far slower on the candidate, and one host's sum for it no number.
func spoilsTheSlowRoute(sum float64) func(*scene) {
	return func(s *scene) {
		s.adds(route("search", "200", 3, 0.05, 0.02), route("search", "200", 3, 0.2, 0.02))
		s.spoils("_sum$", "app-6", func(sample *fixture.Sample) {
			if strings.Contains(sample.Labels.String(), "search") {
				sample.Value = sum
			}
		})
	}
}

// crashes sets the probe's count of deaths on app-5, which is 0 elsewhere.
func (s *scene) crashes(count func(minute float64) float64) {
	s.edits("deaths", func(now fixture.Moment, sample *fixture.Sample) bool {
		if now.Name == "app-5" {
			sample.Value, sample.Labels = count(s.since(now)), labels.NewBuilder(sample.Labels).Set("signal", "SEGV").Labels()
		}
		return true
	})
}

func (s *scene) eachCandidate(change func(i int, host *fixture.Host)) {
	for i := range s.candidates() {
		change(i, &s.candidates()[i])
	}
}

var unsoundData = []fault{
	{
		name: "the same counters", shownBy: `variant="\$group"`, hiddenBy: `target_info`, sideBySide: true,
		plant: func(s *scene) {
			for i, host := range s.Hosts[:3] {
				host.Group = "yjit"
				s.Hosts[3+i] = host
			}
		},
		verdicts: cannotTell, check: "same_counters", says: `same counters: app-1\S*, app-2.*\n.*Services`,
	},
	{
		name: "jumping counters",
		plant: func(s *scene) {
			s.edits(`_(count|sum|bucket|total)$`, func(now fixture.Moment, sample *fixture.Sample) bool {
				sample.Value *= []float64{0.4, 0.3, 0.4, 0.1, 0.2, 0.3, 0.2}[int(now.Minute)%7]
				return true
			})
		},
		verdicts: cannotTell, check: "counters_jump", says: `jump between workers on \S*app-.*\n.*shared store`,
	},
	{
		name: "an ordinary restart", never: "jump", says: "1 unexplained restart.*app-5",
		plant: func(s *scene) { s.candidates()[1].Restarts = append(s.candidates()[1].Restarts, s.start+18) },
	},
	{
		name: "waits beside Ruby", shownBy: `db_runtime|sql_duration`,
		plant: func(s *scene) {
			s.edits(`(db_runtime|sql_duration)_seconds_sum`, func(_ fixture.Moment, sample *fixture.Sample) bool {
				sample.Value *= 4
				return true
			})
		},
		says: "Total time decides, since the waits of .*load_async",
	},

	// Sums and counts
	{
		name: "counts without sums", batch: "data",
		plant:    func(s *scene) { s.slower(1.2); s.spoils("_sum$", "app-6", nil) },
		verdicts: rollBack, says: "No usable timings from .*app-6.*_sum",
	},
	{
		name: "counts without sums on a good candidate", says: "No usable timings from .*app-6",
		plant: func(s *scene) { s.spoils("_sum$", "app-6", nil) },
	},
	{
		name: "most hosts without sums", plant: func(s *scene) { s.spoils("_sum$", "app-5 app-6", nil) },
		verdicts: cannotTell, check: "timing_data", says: "app-5.*app-6",
	},
	{
		name: "sums without counts", sideBySide: true,
		plant:    func(s *scene) { s.slower(1.2); s.spoils("_count$", "app-3", nil) },
		verdicts: rollBack, says: "No usable timings from .*app-3.*_count",
	},
	{
		name: "a sum that is no number", shownBy: routes, plant: spoilsTheSlowRoute(math.NaN()),
		verdicts: rollBack, says: "No usable timings from .*app-6.*NaN",
	},
	{
		name: "an infinite sum", shownBy: routes, plant: spoilsTheSlowRoute(math.Inf(1)),
		verdicts: rollBack, says: "No usable timings from .*app-6",
	},

	// Hosts and holes
	{
		name:     "hosts that vanish",
		plant:    func(s *scene) { s.candidates()[1].To, s.candidates()[2].To = s.start+14, s.start+14 },
		verdicts: heldBack, check: "hosts_gone", says: "2 of the 3 hosts.*\nFind why .*app-5.*app-6",
	},
	{
		name: "one host that leaves", plant: func(s *scene) { s.candidates()[2].To = s.start + 14 },
		says: "1 of the 3 hosts.*app-6",
	},
	{
		name: "both sides scaled in", sideBySide: true, never: "missing",
		plant: func(s *scene) { s.Hosts[0].To, s.Hosts[2].To, s.Hosts[3].To, s.Hosts[5].To = 14, 14, 15, 15 },
	},
	{
		name: "a hole in the candidate",
		plant: func(s *scene) {
			s.eachCandidate(func(_ int, host *fixture.Host) { host.Gap = [2]int{s.start + 8, s.start + 14} })
		},
		verdicts: heldBack, check: "holes", says: `had no data for \d\d% of the last`,
	},
	{
		name: "a hole in both", sideBySide: true, says: `no data for [67]m in the candidate`,
		plant: func(s *scene) {
			for i := range s.Hosts {
				s.Hosts[i].Gap = [2]int{8, 14}
			}
		},
	},

	// A guardrail's data
	{
		name: "crashes counted in the baseline alone", batch: "data", shownBy: crashCounts,
		plant:    func(s *scene) { s.spoils(crashNames, "app-4 app-5 app-6", nil) },
		verdicts: cannotTell, check: "crash_data", says: "No crash counts from .*\nEvery host", never: "no crashes",
	},
	{
		name: "crashes counted on some hosts", shownBy: crashCounts,
		plant:    func(s *scene) { s.spoils(crashNames, "app-6", nil) },
		verdicts: cannotTell, check: "crash_data", says: "No crash counts from .*app-6", never: "no crashes",
	},
	{
		name: "crashes counted before the window alone", shownBy: probe, sideBySide: true,
		plant: func(s *scene) {
			s.edits(crashNames, func(now fixture.Moment, _ *fixture.Sample) bool { return now.Minute < 2 })
			s.options.Since = s.At(10)
		},
		says: "not watched: crashes", never: "no crashes",
	},
	{name: "crashes counted everywhere", shownBy: crashCounts, plant: func(*scene) {}, says: "no crashes"},
	{
		name: "memory in the baseline alone", batch: "data", shownBy: ` memory`,
		plant:    func(s *scene) { s.spoils(memoryNames, "app-4 app-5 app-6", nil) },
		verdicts: cannotTell, check: "memory_data", says: "No memory figures from",
	},
	{
		name: "memory on some hosts", shownBy: ownMemory, plant: func(s *scene) { s.spoils(memoryNames, "app-6", nil) },
		verdicts: cannotTell, check: "memory_data", says: "No memory figures from .*app-6",
	},
	{
		name: "statuses on some hosts", shownBy: `counter .*\$status`,
		plant:    func(s *scene) { s.spoils(`requests(_total)?$|jobs_total`, "app-6", nil) },
		verdicts: cannotTell, check: "error_data", says: "No error counts from .*app-6",
	},

	// Crashes
	{
		name: "a crash in the first step", shownBy: probe, sideBySide: true,
		plant: func(s *scene) {
			s.eachCandidate(func(_ int, host *fixture.Host) { host.From = 4 })
			s.crashes(func(float64) float64 { return 1 })
		},
		verdicts: heldBack, check: "crashes", says: `1 crash \(`,
	},
	{
		name: "a crash long ago", shownBy: probe, says: "no crashes",
		plant: func(s *scene) { s.crashes(func(float64) float64 { return 1 }) }, sideBySide: true,
	},
	{
		name: "a crash, then a restart of the group", shownBy: probe, sideBySide: true,
		plant: func(s *scene) {
			s.Minutes = 50
			s.eachCandidate(func(_ int, host *fixture.Host) { host.From, host.Restarts = 4, []int{25} })
			s.crashes(func(minute float64) float64 { return map[bool]float64{true: 1}[minute > 20 && minute < 25] })
		},
		verdicts: heldBack, check: "crashes", says: `1 crash \(`,
	},
	{
		name: "restarts, then a restart of the group", sideBySide: true,
		plant: func(s *scene) {
			s.Minutes = 60
			s.eachCandidate(func(_ int, host *fixture.Host) { host.From, host.Restarts = 4, []int{36} })
			s.candidates()[1].Restarts = []int{20, 28, 36}
		},
		verdicts: heldBack, check: "restarts", says: "2 unexplained restarts",
	},
	{
		name: "crashes within the budget", shownBy: probe, says: "11 crashes",
		plant: func(s *scene) {
			s.budget.MaxCrashes = 100
			s.crashes(func(minute float64) float64 { return math.Floor(min(max(minute, 0), 22) / 2) })
		},
	},
	{
		name: "no compiled code on either side", shownBy: `variant="\$group"(?s).*yjit_code_region_size`, sideBySide: true,
		plant: func(s *scene) {
			s.text = regexp.MustCompile(`2e7 only=candidate`).ReplaceAllString(s.text, "0")
		},
		verdicts: cannotTell, check: "jit", says: "The JIT is off.*\n.*RUBY_YJIT_ENABLE",
	},
	{
		name: "a candidate that has just started", sideBySide: true,
		plant: func(s *scene) {
			s.Minutes = 12
			s.eachCandidate(func(_ int, host *fixture.Host) { host.From = 9 })
		},
		verdicts: heldBack, check: "warmup", never: "not watched: tail",
	},
}
