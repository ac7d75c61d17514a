package discovery

import (
	"testing"

	"jitdash/query/internal/plan"
	"jitdash/query/internal/promql"
)

func TestGroupsAreNamedAsAPersonWould(t *testing.T) {
	for selectors, want := range map[[2]string][2]string{
		{`track="stable"`, `track="canary"`}:                      {"stable", "canary"},
		{`instance=~".*460[12]"`, `instance=~".*460[34]"`}:        {"baseline", "candidate"},
		{`pod=~"web-stable-.*"`, `pod=~"^web-canary-.+$"`}:        {"web-stable", "web-canary"},
		{`pod!~".*canary.*"`, `pod=~".*canary.*"`}:                {"not canary", "canary"},
		{`host=~"web-1|web-2"`, `host=~"(web-3|web-4):.*"`}:       {"web-1|web-2", "web-3|web-4"},
		{`limit_bytes == 50331648`, `limit_bytes == 134217728`}:   {"48.0MiB", "128MiB"},
		{`info{mem_size="50331648"}`, `info{mem_size="128"}`}:     {"48.0MiB", "mem_size=128"},
		{`build="50331648"`, `build="50331649"`}:                  {"build=50331648", "build=50331649"},
		{`yjit_enabled == 0`, `yjit_enabled == 1`}:                {"jit-off", "jit-on"},
		{`ruby="3.3.6"`, `ruby="3.4.8"`}:                          {"3.3.6", "3.4.8"},
		{`canary=""`, `canary!=""`}:                               {"no-canary", "with-canary"},
		{`a="x1",b=~"[0-9]+"`, `a="x2"`}:                          {"baseline", "candidate"},
		{`instance=~"10.0.0.[12]:80"`, `instance=~"10.0.0.3:80"`}: {"baseline", "candidate"},
	} {
		var groups [2]group
		for i, text := range selectors {
			selector, err := promql.ParseSelector(text)
			if err != nil {
				t.Fatal(err)
			}
			groups[i].Selector = selector
		}
		pair := pairing{baseline: groups[0], candidate: groups[1]}
		if got := (&discovery{}).sideNames(pair); [2]string(got) != want {
			t.Errorf("%s: %q, want %q", selectors, got, want)
		}
		named := &discovery{request: request{Options: plan.Options{CandidateName: "new"}}}
		if got := named.sideNames(pair); [2]string(got) != [2]string{want[0], "new"} {
			t.Errorf("%s, with a name given: %q", selectors, got)
		}
	}
}
