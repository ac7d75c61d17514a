package present

import (
	"testing"

	"jitdash/internal/compare/judge"
)

func TestEveryCheckHasWords(t *testing.T) {
	for _, code := range judge.Codes() {
		if w := wordings[code]; w.name == "" || len(w.name) > 14 || w.says == nil {
			t.Errorf("%s needs a name of at most 14 characters, and a sentence", code)
		}
	}
}
