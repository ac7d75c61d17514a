package judge

import (
	"jitdash/internal/compare/jit"
	"jitdash/internal/compare/result"
)

// jitOff withholds the verdict if the candidate's label says that its JIT is on, and it is
// off on both sides: the experiment then compares nothing.
var jitOff = &check{
	code: "jit", title: "JIT on", looksFor: "a JIT that is off although its label says on", lasting: true,
	run: func(j *Judgement) result.Finding {
		if j.study.Candidate.ClaimsJIT && jit.OffOnBothSides(j.study.View, j.watched()) {
			return cannotTell("The JIT is off in %s, as in the baseline", j.words.Hosts[candidate]).
				WithRemedy("Turn it on there alone, with RUBY_YJIT_ENABLE=1, and check that this Ruby was built with it")
		}
		return ok()
	},
}
