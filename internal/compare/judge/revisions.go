package judge

import "jitdash/internal/compare/result"

var revisions = &check{
	code: "revisions", title: "revisions", looksFor: "candidate hosts that run the baseline's revision",
	run: func(*Judgement) result.Finding { return notExported("a label that names the revision") },
}
