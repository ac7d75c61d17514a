package judge

import (
	"strings"

	"jitdash/internal/compare/result"
)

// queries withholds the verdict if polling reports a fault: a failed query, a partial reply, or history still loading.
var queries = &check{
	code: "queries", title: "queries", looksFor: "a failed query or a partial reply",
	run: func(j *Judgement) result.Finding {
		var texts []string
		for _, fault := range result.Faults(j.study.Findings) {
			texts = append(texts, fault.Text)
		}
		f := ok()
		if texts != nil {
			f = cannotTell("%s", strings.Join(texts, "; "))
		}
		f.Topic = result.AboutPolling
		return f
	},
}
