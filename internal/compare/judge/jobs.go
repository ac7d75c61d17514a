package judge

import "jitdash/internal/compare/result"

var jobs = &check{
	code: "jobs", title: "jobs", looksFor: "harm to the jobs",
	run: func(*Judgement) result.Finding { return notExported("job metrics") },
}
