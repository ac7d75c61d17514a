package judge

import (
	"slices"
	"time"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/jit"
	"jitdash/internal/compare/result"
	"jitdash/internal/format"
)

// howToCompare says in a line what would give one group something to be compared with, by the shortest way that
// its source and its hosts allow.
func (j *Judgement) howToCompare(r *result.Result) string {
	s, now, turn := j.study, r.JIT.Candidate, "on"
	if now.Running() {
		turn = "off"
	}
	forks := slices.ContainsFunc(s.Sides[candidate].Members, func(m *fleet.Member) bool {
		return len(m.Masters) > 0 && len(m.Workers) > 1
	})
	switchable := slices.ContainsFunc(s.Sides[candidate].Members, func(m *fleet.Member) bool {
		return m.SettingAt(j.to-1) != "" && len(m.FactsAt(fleet.SplitProblem, j.to-1)) == 0
	})
	switch deploy := s.Past.LastRedeploy(); {
	case s.Insisted == fleet.OneGroup:
		return "To compare, leave out --design one_group"
	case s.Ended != nil && len(s.Ended.Last) > 0 && s.Source == result.SourceFile:
		return "To see the comparison again, give --until " + s.Ended.Until.Format(time.RFC3339)
	case s.Ended != nil && s.Ended.ByWorker:
		return "To compare again: echo yjit:25% > tmp/jitdash-split.txt"
	case switchable && s.Source != result.SourceFile:
		return "To compare: echo yjit:25% > tmp/jitdash-split.txt"
	case s.Ended != nil && s.Ended.Left == "" && r.Candidate.Hosts > 1:
		return "To compare again, turn the JIT " + turn + " for some hosts, or give a later --since"
	case j.jobs != nil && j.jobs.describeJIT().Candidate.State == result.JITMixed:
		return "To compare the jobs, of which only some run a JIT, give --workload jobs"
	case s.Ended == nil && !deploy.IsZero():
		return "To compare before and after the deploy at " + format.Clock(deploy, s.Zone) + ", give --deploy auto"
	case s.Source == result.SourceFile:
		return "To compare, record two groups, or give a time of change: --deploy 14:05"
	case s.Probe.Compared && forks && !s.Jobs && now.Running():
		return "To compare, boot without the JIT and set JITDASH_SPLIT=yjit:25%"
	case s.Probe.Compared && forks && !s.Jobs:
		return "To compare, give some of the workers the JIT: JITDASH_SPLIT=yjit:25%"
	case r.Candidate.Hosts < 2 && !s.Probe.Installed && !s.Jobs:
		return "To compare, run jitdash probe --install and set JITDASH_SPLIT=yjit:25%"
	case now.State == result.JITUnknown && s.Source == result.SourcePages:
		return "To compare, name two pages: --baseline instance=A --candidate instance=B"
	case now.State == result.JITUnknown:
		return `To compare, label hosts with and without the JIT variant="yjit" and "interp"`
	case r.Candidate.Hosts < 2:
		return "To compare, add a second host with the JIT " + turn
	}
	return "To compare, turn the JIT " + turn + " for some of the hosts"
}

func (j *Judgement) describeJIT() result.JIT {
	return jit.Describe(j.study.View, j.study.Design.Watched(j.to), nil)
}
