// Package query is the only code that writes PromQL or talks to Prometheus.
// Connect names a server, Discover works out what it holds, and the Poller that
// Discover returns keeps a model.Snapshot of it up to date.
//
// # Steps
//
// Time is cut into whole steps that are aligned to the clock. Finished steps are kept. The newest load first, and then
// history, in slices that are sized by the last reply. The default window slides once it is a day long, which keeps
// memory flat. A live window ends at the server's time.
//
// A step is read in two rounds. The first reads each host's own series, which show when it started. The second reads
// each route's sums and buckets without the warm-ups that the first found, and the series of other exporters. Warm-ups
// and joins are worked out here, which spares the server from reading every request series again for each of them.
//
// Each round packs its expressions into a few queries with "or", so that the number of queries follows the measures
// and never the hosts or routes (send.go, together.go).
//
// Errors and crashes are differences of counters, because rate() misses the event with which a series first appears,
// and that would flatter a fresh candidate. A series' first requests are missed likewise. Reading them takes a server
// several times the work, so it is done only where they are over 1% of a group's. Gauges are read with
// last_over_time: files and backfills have no staleness markers, so a dead process would linger for five minutes.
//
// Jobs (jobs.go), the time before a switch (history.go) and the group that is left when an experiment ends (ending.go)
// have pollers of their own.
//
// # Long windows
//
// From 320 steps, history is read in two passes (details.go). The first has all that any check reads, and gives the
// verdict. The second has what is only shown: each process's JIT statistics, and the buckets of other times than the
// total. Reports and check wait for both.
//
// In all but the last 20 minutes of such a window, buckets are read once for each block of 2 to 12 steps (blocks.go).
// Means, errors, memory and crashes are always read step by step. So are native histograms, a before/after comparison,
// a window that is zoomed in, and any block that holds a warm-up or is not steady (internal/table/blocks.go).
// Counts without sums are also looked for once a block, so a route whose sum is missing on one host for less than a
// block can go unnoticed.
//
// # Late data
//
// Samples, hosts and metrics can reach a server late. These are noticed within the time given:
//
//   - A failed scrape, a restart or a crash: a poll (latest.go).
//   - Late samples in the counted series, which are one route of each metric and the guardrails: a poll for the newest
//     2 steps, a step for the newest 10, and otherwise 3 steps in an hour's window or 50 in a day's (late.go).
//   - Late samples in other series: twice the window's length, by a sweep. Once the window slides, the sweep reaches
//     only three steps in five.
//   - A new region, group or metric, and with one group any new target or a JIT that is switched: a step
//     (rediscover.go).
//   - Anything else that discovery would decide otherwise: 6 hours, or 10 steps after a backfill.
//
// The command check --wait relies on none of this. It discovers and reads everything again before it exits 0 or 1.
package query
