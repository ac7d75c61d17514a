package judge

import (
	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
)

// coldHosts waits while most of the candidate's hosts are warming up, since the rest may still run the last build.
var coldHosts = &check{
	code: "cold_hosts", title: "cold hosts", looksFor: "a candidate whose hosts are mostly warming up",
	run: func(j *Judgement) result.Finding {
		g := j.study.Sides[candidate]
		hosts, warm := g.Presence.Pair(fleet.Between(j.to-1, j.to))
		if warm == 0 || 2*warm >= hosts {
			return ok()
		}
		f := waiting("%.0f of %.0f hosts %s are warming up", hosts-warm, hosts, j.words.In[candidate])
		for _, host := range g.Members {
			if host.Requests.Has(j.to-1) && !host.WarmAt(j.to-1) {
				f.Subjects = append(f.Subjects, host.Name)
			}
		}
		return f
	},
}
