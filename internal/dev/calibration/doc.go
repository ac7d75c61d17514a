// Command calibration measures how often the verdict is wrong, and how soon it is right, on simulated fleets with
// every check on. It prints the tables from which docs/calibration.md takes its figures. A figure that misses its
// target is printed in bold, and makes the command exit 1.
//
// # The tables
//
// -tables picks some of these, and "targets" stands for false, slower, rolling, late, quiet and causes.
//
//	false        nothing changed: FASTER or ROLL BACK within 24 hours is wrong, and NOT SLOWER is right
//	slower       a true +10%, which must never pass
//	rolling      a true -17% at one host against one, while an unrelated deploy reaches them 1 to 15 minutes apart
//	late         a candidate at -17% turns to +30% after 12 hours
//	quiet        one host with split workers and little traffic, at a true -15%
//	times        how soon a true -17% passes
//	pairs        the 63 real pairs of identical instances, one against one
//	causes       the checks that were at fault in the tables before it
//	beforeafter  one group of three hosts, with a day of history
//	messages     how many messages jitdash watch sends in a day
//	rivals       a 5% threshold and Kayenta's rule, on the same runs as jitdash
//
// The runs of false, slower, late and times have unrelated deploys, and half of them recycle their workers. Except in
// times, they take turns at 1, 3 and 10 hosts a side, so a figure for one size has a third of the runs.
//
// # What is simulated
//
// Package noisy makes the fleets. All hosts restart at the switch and at each swap, and the product has to find the
// design in the snapshot.
//
//   - Traffic: 5 requests a second on each host, ±40% through the day, on four routes with 55, 30, 14 and 1% of them.
//   - Latency: means of 60 to 400 ms in Ruby, and half as much again outside it, in Prometheus's default buckets. Runs
//     take turns at a log-normal shape and one in which 80% of requests are cached.
//   - The quiet host: 40 routes with shares by Zipf's law. Requests are drawn one by one, and 0.5% take 3 to 30 times
//     as long. In an hour each half serves about 1,500 warm requests, so the interval is still about ±20%.
//   - Queue time: about 4 ms, rising with load. CPU: Ruby time, a tenth more outside requests, and 0.3% of a core for
//     each worker.
//   - Noise that all share: latency ±10% through the day, and a wander of 5% over 20 minutes. Each group wanders by
//     0.5% over 10 minutes. Each host wanders by 3% over 2 minutes and 1% over an hour, and stalls in 0.2% of scrapes.
//   - Real hosts: an offset drawn from the real table; at each restart, 60% of a real host's change between runs; drift
//     of 0.5% a day; a jump (sd 5%) every 10 days.
//   - Harsh hosts: all of that change at a restart, a jump every 2 days, and groups that wander by 2%. That is more
//     than the margins allow for.
//   - Errors: 0.1% of requests, and 2% on the rarest route; hosts 20% apart; a burst of about 20 on each host every 4
//     hours; tenfold everywhere for 10 minutes a day. Of the responses, 8% are 304, 3% are 302 and 0.5% are 404.
//   - Workers: four on each host, under a limit of 2 GiB. Each starts 50% slower and 20 to 40% smaller, and grows to
//     290 MiB. Recycled ones live 1 to 4 hours. One of a host's workers crashes every two days, on both sides.
//   - Deploys: one to three a day, to both sides, each changing Ruby time by about 5%.
//   - Monitoring: scrapes every 15 s, of which 2% fail, and a 5-minute outage about every 6 hours.
//   - A candidate: its change is in Ruby time alone. It takes 10% more memory, unless nothing changed.
//
// The real table is 21 EC2 instances, three of each of seven types, which ran three Rails benchmarks twice under YJIT.
// It is derived from results/20251209-093759 of github.com/speedshop/rubybencher at 525a74c.
//
// # What is not
//
//   - Discovery, queries and real servers. The simulator makes snapshots directly.
//   - Jobs, revisions, masters, summaries, buckets of queue time and the unfinished step.
//   - Steps other than one minute, windows that slide, mixed hardware, and the choice of the best arm.
//   - Hosts other than those of the real table, to which the default spread was also fitted.
package main
