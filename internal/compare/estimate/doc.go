// Package estimate measures how each figure differs between the baseline and the candidate, with a confidence
// interval. It knows no budget and gives no verdict. docs/method.md explains it for users.
//
// To follow the mean of Ruby time, read study.go, which chooses a Design and loads each route's sums (samples.go);
// batches.go, which weighs them; paired.go, which gives the change and its noise;
// groups.go, which adds the differences between hosts (hostlevels.go); estimate.go, which makes a confidence
// interval of both; and figures.go, which makes that a row of the result.
//
// # The change
//
// Warm-up is left out. The groups are then paired by route, status and time, and each pair has one weight for both
// sides, nA·nB/(nA+nB) for nA and nB requests. The change is the ratio of the two weighted means, corrected by the
// design.
//
// The plain mean decides, although the mean of log time would settle sooner. Servers are paid for by the mean, and
// the logarithm would hide a change in the slow requests.
//
// # The noise margin
//
// The window is cut into up to 15 blocks, and the change is worked out again without each one (a jackknife). That
// gives a variance V. Part of it, Vr, is the noise of single requests, which the differences between each route's
// neighbouring steps show from many more samples. For r such samples and b blocks, the margin is
//
//	sqrt(k(r)²·Vr + k(b)²·max(V − Vr, 0))
//
// where k is stats.Multiplier. It replaces the usual 2, so that the interval holds at every look at a growing window.
// A window that slides has a new chance to be wrong at every step, which k does not allow for.
//
// # The host margin
//
// This is the margin of a t-test on hosts, whose variance is pooled with an assumed standard deviation s0 that counts
// for ν0 degrees of freedom:
//
//	1.2 · t(ν) · sqrt(m · (ν0·s0² + SS) / ν)
//
// SS is the sum of the hosts' squared deviations, ν is their degrees of freedom plus ν0, and m = 1/HA + 1/HB for HA
// and HB hosts. Without the factor of 1.2 (hostAllowance), twice as many of the real pairs are called different.
//
//	Design     SS is of                                      s0, ν0
//	groups     each host's mean, pooled over all arms        5.5%, 2; or --host-spread, 4
//	history    each host's change since before the switch    2%, 4
//	crossover  each host's change between the arrangements   2% ÷ √cycles, 4 (a cycle is two periods)
//	workers    the gap between each host's halves            2%, 4, with m = 1/H
//
// The host margin of groups is 0.40 for one host against one. With hosts 2% apart it is 0.09 at three against three,
// and 0.029 at ten against ten.
//
// # The confidence interval
//
// It is the change plus and minus sqrt(noise² + host²), on a log scale. Arms share one 5% chance of error (a
// Bonferroni correction). So do routes, hosts and the slices of time, each among themselves. Routes and slices of time
// all meet the same hosts, so that widens only their noise margin.
//
// # What each design adds
//
// History corrects each timing, route and CPU per request by its own past, and a percentile by its mean's. Its noise
// margin takes in twice the standard error of the history, in quadrature. Hosts without history are left out of the
// change, and still count for errors, crashes and memory. Those three are not corrected. Nor is the tail, whose
// interval is widened by the hosts' earlier gap instead, so on few hosts it must lengthen a lot to count.
// Neither --since, nor a gauge that merely appears, nor labels that came to both groups with no restart are taken for
// a switch, since each could subtract the effect itself.
//
// A crossover averages its two arrangements. Their noise margins add in quadrature, and both margins are halved.
// The last minutes have only one arrangement, so they are corrected by the gap that the whole window shows between the
// sets of hosts, with the noise of that gap, and their host margin is not halved. One swap cancels the hosts' fixed
// gap, and only more swaps average out the change in speed that each restart brings. A period should be several
// warm-ups long, since any warm-up that is left over counts against the JIT.
//
// Before and after has no paired noise margin. It makes the same comparison at pretend deploys through the previous
// day (beforeafter.go, stats.DriftMargin).
//
// # Percentiles
//
// Each end of the interval of a percentile from buckets moves outwards by stats.BucketError of its distance from 0.
// There is no figure in the first or last bucket, or in one wider than a factor of 5.3. Over all routes, buckets are
// summed and summaries are averaged by requests. The sum is not adjusted for the mix of routes, and a change of shape
// inside one bucket cannot be seen.
package estimate
