package query

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	"jitdash/internal/read/promapi"
	"jitdash/query/internal/discovery"
	"jitdash/query/internal/plan"
)

// jobs follows an application's jobs beside its requests, with a poller for each set of them. A nil one follows none.
// To spare the server, they are read once a step and not at every poll.
type jobs struct {
	sets    []jobSet         // those that are compared, busiest first
	leftOut []result.Finding // why, of those that are not
	failure error            // of the last attempt to find or read them

	complete bool // all that belong are compared, so there is no need to search

	read  fleet.Span    // the window of the requests at that attempt
	until time.Time     // of the last poll; zero before the first
	due   time.Time     // of the next search
	pause time.Duration // between searches, which grows
}

// jobSet is the jobs of one application name, such as shop-sidekiq.
type jobSet struct {
	filter string
	poller *Poller
}

// poll brings the jobs up to date with the requests. It returns only an error that concerns the whole server.
// Any other leaves the requests' figures standing, and withholds a pass.
func (j *jobs) poll(ctx context.Context, web *Poller, since, until time.Time) error {
	if j == nil {
		return nil
	}
	ended, failed := until.Equal(j.until), j.failure != nil
	j.until = until
	if web.wanted == j.read && !ended && !failed {
		return nil
	}
	j.read, j.failure = web.wanted, nil
	changed := failed
	if !j.complete && (failed || ended || !web.until.Before(j.due)) {
		before := j.leftOut
		j.failure = j.find(ctx, web)
		j.complete = j.failure == nil && len(j.sets) > 0 && len(j.leftOut) == 0
		changed = changed || j.due.IsZero() || !slices.EqualFunc(before, j.leftOut, result.Finding.SaysTheSame)
		j.pause = min(2*j.pause+web.plan.Step, rediscoverPause*web.plan.Step)
		j.due = web.until.Add(j.pause)
	}
	for i := 0; i < len(j.sets) && j.failure == nil; i++ {
		var news bool
		news, j.failure = j.sets[i].poller.Poll(ctx, since, until, nil)
		changed = changed || news
		if j.failure != nil && !unread(j.failure) && ctx.Err() == nil {
			// Discovery has run again, and they are no longer what it found.
			j.sets, j.complete = slices.Delete(j.sets, i, i+1), false
		}
	}
	if changed || j.failure != nil {
		web.fetcher.fetches++
	}
	if _, asked := errors.AsType[*promapi.Error](j.failure); ctx.Err() != nil || asked && isServerFault(j.failure) {
		return j.failure
	}
	return nil
}

// unread reports whether an error is about jobs that are there and could not be read.
func unread(err error) bool {
	_, asked := errors.AsType[*promapi.Error](err)
	return asked || errors.Is(err, plan.ErrTooManyRoutes)
}

func (j *jobs) find(ctx context.Context, web *Poller) error {
	// A look at the past must not change what is compared.
	found, err := discovery.FindJobs(ctx, web.client, web.plan, later(web.until, web.plan.Options.Until), builtIn())
	if err != nil {
		return err
	}
	j.leftOut = found.LeftOut
	for _, options := range found.Sets {
		if slices.ContainsFunc(j.sets, func(set jobSet) bool { return set.filter == options.Filter }) {
			continue
		}
		poller, err := Discover(ctx, web.client, options)
		switch {
		case err == nil:
			poller.ending = nil // the experiment is over when it is for the requests
			j.sets = append(j.sets, jobSet{options.Filter, poller})
		case onlyUnread(ctx, err) != nil:
			return err
		default:
			j.leftOut = append(j.leftOut, notCompared(firstLine(err)))
		}
	}
	return nil
}

func notCompared(why string) result.Finding {
	return result.Newf(result.JobsLeftOut, result.Warning, "The jobs are not compared: %s.", why)
}

// addTo gives each candidate the comparison of its jobs, and each snapshot what there is to say of them.
func (j *jobs) addTo(snapshots []*fleet.Snapshot) {
	if j == nil {
		return
	}
	var all []*fleet.Snapshot
	for _, set := range j.sets {
		for _, s := range set.poller.Snapshots() {
			if len(j.sets) > 1 {
				s.JobsOf = set.poller.plan.Application
				s.Findings = slices.Concat(s.Findings, []result.Finding{result.Newf("other_applications", result.Info,
					"These are the jobs of %s, one of %d sets that are judged. Pick another with --workload jobs and --filter.",
					s.JobsOf, len(j.sets))})
			}
			all = append(all, s)
		}
	}
	for _, s := range snapshots {
		s.Findings = slices.Concat(s.Findings, j.leftOut)
		s.Candidate.Jobs = slices.DeleteFunc(slices.Clone(all), func(jobs *fleet.Snapshot) bool {
			otherArm := s.Arms != nil && jobs.Candidate.Name != s.Candidate.Name
			return otherArm || jobs.Split != nil && !maps.Equal(jobs.Split, s.Split)
		})
		if len(s.Candidate.Jobs) == 0 && all != nil {
			s.Findings = append(s.Findings, notCompared("they do not run in both of these groups"))
		}
		if j.failure != nil {
			s.Findings = append(s.Findings,
				result.Newf("query_failed", result.CannotTell, "the jobs could not be read: %s", firstLine(j.failure)))
		} else if j.until.IsZero() && len(result.Faults(s.Findings)) == 0 {
			s.Findings = append(s.Findings, result.Newf("query_failed", result.CannotTell, "history is still loading"))
		}
	}
}

// pollers returns those that a recording must hold besides the web's. Without them its replay could pass.
func (j *jobs) pollers() (all []*Poller, err error) {
	if j == nil {
		return nil, nil
	}
	for _, set := range j.sets {
		all = append(all, set.poller, set.poller.history.poller)
	}
	return all, j.failure
}
