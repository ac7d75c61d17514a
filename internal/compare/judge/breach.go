package judge

import "jitdash/internal/compare/result"

// pastBreach remembers a breach in a slice of time, which later slices no longer hold. It stands until the candidate
// alone is deployed, or until the time since a deploy of both sides is within that budget.
type pastBreach struct {
	result.Finding
	budget budget
	at     int64 // the step at which the slice ended, or 0 if no breach stands

	fixed    int64 // the step of the deploy that fixed the last one
	followed int64 // the last step that has been looked at
}

// follow looks at each step that it has not seen. A baseline that lies in the past is too weak a guide for that.
func (p *pastBreach) follow(j *Judgement) {
	s, budgets := j.study, j.budgets()
	for to := max(p.followed, s.Window.From) + 1; to <= j.to && s.Design.Running(baseline); to++ {
		if p.at > 0 {
			p.forgetIfFixed(j, to)
			continue
		}
		for _, b := range budgets {
			for _, length := range recentLengths[1:] {
				if f := j.lately(b, length, to, false); f.Standing == result.Breached && p.at == 0 {
					p.Finding, p.budget, p.at = f, b, to
				}
			}
		}
	}
	p.followed = j.to
}

func (p *pastBreach) forgetIfFixed(j *Judgement, to int64) {
	s, b := j.study, p.budget
	deploy, _ := s.LastDeploy(to)
	if deploy.Step < p.at-s.Steps(s.Warmup) {
		return
	}
	e := b.Over(s.Design.Latest(to, to-deploy.Step))
	rise, _, high := unexcused(e)
	noSign := b.onlySigns && rise <= b.limit && int64(e.Steps) >= s.Steps(recentLength)
	if deploy.Alone || high <= b.limit || noSign {
		p.at, p.fixed = 0, deploy.Step
	}
}
