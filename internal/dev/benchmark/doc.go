// Command benchmark measures what jitdash costs the machine that it runs on and the server that it reads, and prints
// a table beside the targets. It needs Linux and the servers that .ci/install installs, and exits 1 only if a part
// could not be measured. Wall times mean little unless the machine is idle. docs/performance.md has the figures.
//
// The real binary runs in a 160x45 pty with only a URL. It reaches the server through a proxy on loopback that counts
// calls and gzipped reply bytes. The server has default limits and runs on the same cores. The fleets come from the
// demo's simulator, with the probe's metrics, four workers a host, two histograms of 12 buckets a route, and a scrape
// every 60 s.
//
// # The parts
//
//	start     the first frame while the server is down or hangs, and the demo's first numbers
//	usual     the cost of watching 12 hosts with 20 routes and a day of history
//	tenfold   the same with 120 hosts; its ratios need usual too
//	large     keys and memory with 120 hosts, 200 routes and an hour of history
//	victoria  that fleet on VictoriaMetrics
//	week      memory through a week in which 12 pods each live 6 hours; within 10% counts as flat
//	pages     memory while 50 metrics pages are scraped for 28 hours
//	replay    the time to a recording's verdict, against promtool's import of it
//
// # How figures are taken
//
//   - Times run from the start of the process until the screen shows its key hints, both groups' mean Ruby time, or the
//     verdict. The details of a long window load after that, and count in every other figure.
//   - CPU and RSS come from /proc. Peak RSS covers the whole run, and includes the pages of the binary.
//   - Samples read are Prometheus's own prometheus_engine_query_samples_read_total.
//   - An hour of watching is the minutes watched, scaled up. The first hour adds discovery and the history.
//   - The plain poller sends one refresh's range queries over the whole 24 hours, 240 times an hour.
//   - Key to frame runs from writing a key to reading the last byte of the next frame. Bubble Tea draws at most 120
//     times a second, so up to 8.3 ms of it is waiting.
//
// # What it does not show
//
//   - The parts week and pages drive packages query and model by a simulated clock. They leave out the screen and
//     --record, and their RSS is that of the benchmark's binary.
//   - Work that comes less often than the time watched is left out. -watch 20m takes in the sweep for late samples,
//     but not the discovery that is repeated every 6 hours.
//   - The fleets are steady. Where hosts keep restarting, or the candidate's tail is longer, buckets are read step by
//     step.
//   - The query for samples stamped ahead is moved past the data (proxy.go). A live server looks up series for it.
//   - A live Prometheus serves its last hours from memory and the rest from several blocks, and scrapes meanwhile.
//   - There is no network delay, and no time for a real terminal to draw.
package main
