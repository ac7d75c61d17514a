package acceptance

import (
	"math"
	"regexp"
	"strings"

	"jitdash/internal/dev/fixture"
)

// Patterns for what an exporter's fixture has.
const (
	routes      = `\$controller`
	jobs        = `sidekiq_job|jitdash_job`
	statuses    = `(requests|duration|latency)\w*\{.*\$status`
	spans       = `STATUS_CODE`
	ownStatuses = `STATUS_CODE|status=2xx` // words or classes
	routeErrors = `\$controller.*(\$status|\} errors)`
	memoryLimit = `memory_limit_bytes|memory_allocated`
	rubyTime    = `application_duration|cpu_seconds\{route|db_runtime|sql_duration`
)

func quickly(status string) func(*fixture.Requests) {
	return func(r *fixture.Requests) { r.Status, r.Ruby, r.Waits = status, 0.002, 0 }
}

func route(controller, status string, perSecond, ruby, waits float64) fixture.Requests {
	return fixture.Requests{
		Controller: controller, Action: "show", Status: status, PerSecond: perSecond, Ruby: ruby, Waits: waits,
	}
}

func stall(r *fixture.Requests) { r.Ruby += 0.6 }

// slower makes the candidate's Ruby time so many times the baseline's.
func (s *scene) slower(factor float64) {
	s.serves(func(now fixture.Moment, usual []fixture.Requests) []fixture.Requests {
		for i := range usual {
			usual[i].Ruby *= bySide(now, 1, factor/0.75)
		}
		return usual
	})
}

// grows adds to each side's memory, whose limit is 4 GB, a number of GB that depends on the minute.
func (s *scene) grows(baseline, candidate func(minute float64) float64) {
	s.Memory = func(now fixture.Moment) float64 {
		return 1e9 * (3 + bySide(now, baseline, candidate)(max(s.since(now), 0)))
	}
}

func flat(float64) float64             { return 0 }
func levelling(minute float64) float64 { return 0.4 * -math.Expm1(-minute/10) }

var hiddenHarms = []fault{
	{
		name: "all that is harmless at once", batch: "harmless", never: "not watched: tail",
		plant: func(s *scene) {
			s.turns(0.3, 0.3, quickly("302"))
			s.turns(0.2, 0.21, quickly("304"))
			s.turns(0.005, 0.005, stall)
			s.adds(route("health_records", "200", 1, 0.04, 0.02), route("health_records", "200", 1, 0.03, 0.02))
			s.adds(route("legacy", "500", 0.02, 0.01, 0), route("legacy", "500", 0.02, 0.01, 0))
			s.adds(route("admin", "200", 0.02, 0.1, 0.02), fixture.Requests{})
		},
	},

	// Statuses
	{
		name: "quick redirects", batch: "harm", shownBy: statuses, hiddenBy: spans,
		plant:    func(s *scene) { s.turns(0.01, 0.3, quickly("307")) },
		verdicts: heldBack, check: "status_mix",
		says: `Status 3(07|xx) on (29|30)\S* of requests \((baseline|was) [01]\.\d+%`,
	},
	{
		name: "a few refusals behind many redirects", shownBy: statuses, hiddenBy: spans,
		plant:    func(s *scene) { s.turns(0.2, 0.24, quickly("302")); s.turns(0, 0.03, quickly("401")) },
		verdicts: heldBack, check: "status_mix", says: "Status 4(01|xx)",
	},
	{
		name: "quick empty answers", shownBy: statuses, hiddenBy: ownStatuses,
		plant:    func(s *scene) { s.slower(1); s.turns(0.01, 0.3, quickly("204")) },
		verdicts: heldBack, check: "status_mix", says: "Status 204",
	},
	{
		name: "a cache that has gone cold, with timings by status", shownBy: `duration\w*\{.*\$status`, hiddenBy: spans,
		plant: func(s *scene) { s.turns(0.35, 0.01, quickly("304")) },
	},
	{
		name: "a cache that has gone cold", shownBy: `profile client_ruby`,
		plant:    func(s *scene) { s.turns(0.35, 0.01, quickly("304")) },
		verdicts: heldBack, check: "latency", says: `higher, but status 304 is on 1\.0`,
	},
	{
		name: "a status label that one side has renamed", shownBy: `profile spanmetrics(?s).*\$status`, sideBySide: true,
		plant: func(s *scene) {
			line := regexp.MustCompile(`.*\$status.*`).FindString(s.text)
			renamed := strings.NewReplacer("status_code", "otel_status_code", "STATUS_CODE_", "").Replace(line)
			s.text = strings.Replace(s.text, line, line+" only=baseline\n"+renamed+" only=candidate", 1)
		},
		never: "not watched: errors",
	},
	{
		name: "refusals by a middleware", shownBy: statuses, hiddenBy: spans,
		plant:    func(s *scene) { s.adds(fixture.Requests{}, route("other", "429", 2, 0.001, 0)) },
		verdicts: heldBack, check: "status_mix", says: "Status 4(29|xx)",
	},
	{
		name: "an empty status", batch: "data", shownBy: statuses, hiddenBy: ownStatuses + "|undefined",
		plant:    func(s *scene) { s.turns(0, 0.08, quickly("")) },
		verdicts: rollBack, check: "errors", says: `Error rate 8\.\d`,
	},
	{
		name: "an unknown status", shownBy: statuses, hiddenBy: ownStatuses,
		plant:    func(s *scene) { s.turns(0, 0.08, quickly("unknown")) },
		verdicts: rollBack, check: "errors", says: `Error rate 8\.\d`,
	},
	{
		name: "no status label", hiddenBy: statuses + "|" + spans + "|" + jobs,
		plant: func(*scene) {}, says: "not watched: errors",
	},
	{
		name: "hijacked sockets", batch: "harmless", shownBy: statuses, hiddenBy: ownStatuses + "|discourse",
		plant: func(s *scene) { s.adds(route("cable", "-1", 0.2, 0.003, 0), route("cable", "-1", 0.4, 0.003, 0)) },
	},
	{
		name: "errors behind hijacked sockets", shownBy: statuses, hiddenBy: ownStatuses + "|discourse",
		plant: func(s *scene) {
			s.turns(0, 0.01, quickly("500"))
			s.adds(route("cable", "-1", 2, 0.003, 0), route("cable", "-1", 2, 0.003, 0))
		},
		verdicts: rollBack, check: "errors",
	},
	{
		name: "escaped exceptions", batch: "exceptions",
		shownBy:  `profile (prometheus_exporter|mastodon|discourse)(?s).*\$status`,
		plant:    func(s *scene) { s.turns(0, 0.05, func(r *fixture.Requests) { r.Status, r.Untimed = "-1", true }) },
		verdicts: rollBack, check: "errors", says: `Error rate [45]\.\d`,
	},

	// Errors by route, and the tail
	{
		name: "a failing route", batch: "harm", shownBy: routeErrors,
		plant: func(s *scene) {
			s.turns(0.01, 0.01, quickly("500"))
			s.adds(route("checkout", "200", 0.02, 0.2, 0.1), route("checkout", "500", 0.02, 0.2, 0.1))
		},
		verdicts: rollBack, check: "route_errors", says: `checkout\S* fails (9\d|100)`,
	},
	{
		name: "a failing route that is ignored", shownBy: routeErrors, hiddenBy: jobs,
		plant: func(s *scene) {
			s.options.IgnoreRoutes = []string{"*checkout*"}
			s.adds(route("checkout", "200", 0.5, 0.2, 0.1), route("checkout", "500", 0.5, 0.9, 0.1))
		},
		says: "left out of the verdict as asked: .*checkout",
	},
	{
		name: "a long tail", batch: "harm",
		plant:    func(s *scene) { s.slower(0.5); s.turns(0, 0.025, stall) },
		verdicts: noPass, check: "tail", says: `take over|p99`,
	},
	{name: "the same tail on both sides", plant: func(s *scene) { s.turns(0.015, 0.015, stall) }},

	// Coverage and streams
	{
		name: "only health checks", shownBy: routes, hiddenBy: jobs,
		plant: func(s *scene) {
			s.serves(func(now fixture.Moment, usual []fixture.Requests) []fixture.Requests {
				return append(bySide(now, usual, nil), route("health", "200", 1, bySide(now, 0.002, 0.001), 0))
			})
		},
		verdicts: heldBack, check: "coverage", says: "Only health checks|is not compared",
	},
	{
		name: "only health checks, and no routes", hiddenBy: routes,
		plant: func(s *scene) {
			s.serves(func(now fixture.Moment, usual []fixture.Requests) []fixture.Requests {
				return append(bySide(now, usual, nil), route("health", "200", 1, 0.002, 0))
			})
		},
		verdicts: heldBack, check: "coverage", says: "may be only health checks",
	},
	{
		name: "a main route that never comes", batch: "harm", shownBy: routes,
		plant:    func(s *scene) { s.adds(route("search", "200", 6, 0.05, 0.02), fixture.Requests{}) },
		verdicts: heldBack, check: "coverage",
		says: `\d\d% of the request time (in the baseline|before the deploy) is not compared\n.*search`,
	},
	{
		name: "a lesser route that never comes", shownBy: routes,
		plant: func(s *scene) { s.adds(route("search", "200", 1.1, 0.05, 0.02), fixture.Requests{}) },
		says:  "covers 89% of the baseline's requests",
	},
	{
		name: "streams that hide a loss", shownBy: routes, hiddenBy: jobs,
		plant: func(s *scene) {
			s.slower(1.3)
			s.adds(route("events", "200", 0.5, 60, 0), route("events", "200", 0.5, 50, 0))
		},
		verdicts: rollBack, says: "as streams or long polls: .*events",
	},
	{
		name: "long polls that hide a gain", batch: "harmless", shownBy: routes, hiddenBy: jobs,
		plant: func(s *scene) { s.adds(route("polls", "200", 0.5, 25, 0), route("polls", "200", 0.5, 35, 0)) },
		says:  "as streams or long polls: .*polls",
	},
	{
		name: "a slow report that got slower", shownBy: routes,
		plant:    func(s *scene) { s.adds(route("reports", "200", 0.1, 8, 0), route("reports", "200", 0.1, 16, 0)) },
		verdicts: rollBack, check: "latency", never: "streams",
	},
	{
		name: "a slow report that got faster", shownBy: rubyTime,
		plant: func(s *scene) { s.adds(route("reports", "200", 0.1, 8, 4), route("reports", "200", 0.1, 6, 4)) },
		never: "streams",
	},
	{
		name: "a long job that got slower", shownBy: jobs,
		plant:    func(s *scene) { s.adds(route("export", "200", 0.1, 60, 0), route("export", "200", 0.1, 80, 0)) },
		verdicts: rollBack, check: "latency", never: "streams",
	},
	{
		name: "a rise in waits", shownBy: rubyTime,
		plant:    func(s *scene) { s.turns(0, 1, func(r *fixture.Requests) { r.Waits *= 2.5 }) },
		verdicts: noPass, check: "total_time", says: "[Ll]ook at .*the database",
	},
	{
		name: "a rise in Ruby", shownBy: rubyTime, plant: func(s *scene) { s.slower(1.5) },
		verdicts: rollBack, check: "total_time", says: "mostly in Ruby", never: "database",
	},

	// Memory
	{
		name: "on course for the limit", batch: "harm", shownBy: memoryLimit,
		plant:    func(s *scene) { s.grows(flat, func(minute float64) float64 { return minute / 100 }) },
		verdicts: heldBack, check: "memory_limit", says: `3 hosts .* about 1h\d+m\n\S+ is at 80% of its limit`,
	},
	{name: "levelling off", shownBy: memoryLimit, plant: func(s *scene) { s.grows(flat, levelling) }},
	{
		name: "both levelling off", batch: "harmless", shownBy: memoryLimit,
		plant: func(s *scene) { s.grows(levelling, levelling) },
	},
	{
		name: "one step up", shownBy: memoryLimit,
		plant: func(s *scene) { s.grows(flat, func(minute float64) float64 { return math.Floor(minute/14) / 2 }) },
	},
	{
		name: "over a budget that is a size", shownBy: ` memory`,
		plant:    func(s *scene) { s.budget.MaxMemoryBytes = 10 << 20 },
		verdicts: noPass, check: "memory", says: `102MiB higher \(budget 10.0MiB\)`,
	},
}
