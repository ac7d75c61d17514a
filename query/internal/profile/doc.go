// Package profile defines the YAML files that describe exporters. The format is
// documented in docs/profiles.md.
//
// # Adding a built-in profile
//
// Put the file in query/profiles, a fixture in query/testdata/exporters, and a row in docs/exporters.md.
// The tests find the files by themselves.
//
// A fixture writes out one simulated fleet as the exporter would. It has three hosts a side. The candidate's Ruby
// time and CPU are 25% lower, its total time 17.86% lower and its memory 10% higher. These are its lines:
//
//	profile NAME                                 the profile that discovery must find
//	want MEASURE STAT OPTIONS                    a known answer
//	target LABELS                                labels for the metrics that follow
//	histogram|summary|native NAME{LABELS} TIME   TIME is total, ruby, sql, redis, io, gc or queue
//	counter NAME{LABELS} WHAT                    WHAT is requests, errors or a TIME
//	gauge NAME{LABELS} WHAT                      WHAT is memory, cpu, jit, start or a number
//
// The options of want are route=R, change=X, baseline=X, candidate=X, method=WORD and verdict=STATE.
// The verdict is "better" unless one is given.
//
// Labels may use $host, $group, $jit, $pid, $controller, $action and $status. A metric takes the options x= (scale),
// plus=, le= (bounds), status=OK,FAILED, only= (a host, baseline or candidate), and from= and to= in minutes.
package profile
