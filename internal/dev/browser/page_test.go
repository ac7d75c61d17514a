//go:build integration

package browser

import (
	"bytes"
	_ "embed"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"jitdash/internal/cli"
	"jitdash/internal/read/demo"
)

//go:embed testdata/faults.js
var findFaults string

var screens = []screen{{390, "light"}, {390, "dark"}, {320, "light"}, {800, "dark"}, {1280, "light"}}

func report(t *testing.T, args ...string) string {
	var out, errs bytes.Buffer
	args = append([]string{"report", "--format", "html", "--core-price", "$30", "--gib-price", "$4"}, args...)
	if code := cli.Run(t.Context(), append(args, "--timeout", "2m"), cli.Streams{Out: &out, Err: &errs}); code != 0 {
		t.Fatalf("%v exited %d: %s", args, code, &errs)
	}
	return out.String()
}

// show opens a page from a file, as its reader would.
func (p *tab) show(t *testing.T, page string, s screen) {
	file := filepath.Join(t.TempDir(), "report.html")
	check(t, os.WriteFile(file, []byte(page), 0o644))
	p.showOn(t, s)
	p.open(t, (&url.URL{Scheme: "file", Path: file}).String())
}

func (p *tab) faults(t *testing.T, s screen) (faults []string) {
	p.showOn(t, s)
	p.eval(t, fmt.Sprintf("(%s)(%d, %q)", findFaults, s.width, s.scheme), &faults)
	for _, address := range p.requests[1:] {
		faults = append(faults, fmt.Sprintf("request: %.60s", address))
	}
	return faults
}

// seen returns the visible text of some elements, a line for each.
func (p *tab) seen(t *testing.T, selector string) (text string) {
	p.eval(t, fmt.Sprintf(`[...document.querySelectorAll(%q)].filter(e => e.checkVisibility())
		.map(e => (e.innerText ?? e.textContent).replace(/\s+/g, " ")).join("\n")`, selector), &text)
	return text
}

// stories gives, for some pages, a pattern that the visible text of some elements must match.
var stories = map[string]map[string]string{
	"demo:bad-rollout": {
		"h2":                   `^What blocks the rollout\nSpeed\nMemory.*\nMoney\nRoutes\n`,
		".cause":               `^13 crashes .* It began at .* Crashes so far .*\n.*out of memory .* limit 5.00GiB`,
		".opening":             `\$30 a core and \$4 a GiB .* requests a second on 8 hosts.* only if the fleet is resized`,
		"figure:has(.onset) b": `(?s)^Crashes so far\nAverage\n.*Memory per host`,
	},
	"demo:lucky-host": {
		".panels .reading": `^(-?0(\.\d)?% unclear .*\n){8}`,
		"td.leading":       `(?m)(^-?0(\.\d)?%\n){8}`,
	},
	"demo:one-group": {
		"header":           `^YJIT on 6 hosts .* WARNING .* Users wait .* To compare, `,
		".panels .reading": `^(\d[\d.]*ms\n){8}`,
	},
	"demo:rolled-out": {
		"header":   `ONE GROUP .* YJIT is on in 32 of 32 workers since .* last verdict was FASTER, on \d+ \w+ \d{4}, `,
		".past h2": `^Last result, as of `,
	},
	"demo:akatsuki": {"figure:has(.line)": `Slowest 10% \(p90\) -3[12]\.\d% better`},
	"demo:arms --max-memory-increase 8%": {
		".opening":                               `The fastest arm, yjit, is held back: Memory 10% higher \(budget 8%\)`,
		"figure:has(.line.arm0):has(.line.arm1)": `Average yjit -25\.\d% better .* zjit -12\.\d% better`,
	},
	// The jobs' errors were made to begin at 11:09:20.
	"../acceptance/testdata/redmine.om.gz": {
		"header":                  `^YJIT compared with the interpreter 29 December 2026, .* users wait .*ms against .*ms`,
		".cause":                  `(?m)^Jobs: Error rate .* It began at 11:09 UTC`,
		"figure:has(path.band) b": `^Ruby time: the change so far$`,
	},
}

func TestThePage(t *testing.T) {
	p := openTab(t)
	sources := []string{"demo:arms --max-memory-increase 8%"}
	for _, name := range demo.Names() {
		sources = append(sources, "demo:"+name)
	}
	for _, name := range []string{"prometheus_exporter", "redmine"} {
		sources = append(sources, "../acceptance/testdata/"+name+".om.gz")
	}
	pages := map[string]string{}
	for _, source := range sources {
		pages[source] = report(t, strings.Fields(source)...)
	}
	long := strings.NewReplacer("yjit", "yjit_"+strings.Repeat("canary_", 6), "#show", strings.Repeat("_controller", 9))
	pages["long names"] = long.Replace(pages["demo:arms --max-memory-increase 8%"])

	for name, page := range pages {
		t.Run(filepath.Base(name), func(t *testing.T) {
			p.show(t, page, screens[0])
			for _, s := range screens {
				if faults := p.faults(t, s); len(faults) > 0 {
					t.Errorf("on %v:\n%s", s, strings.Join(faults, "\n"))
				}
				for selector, want := range stories[name] {
					if got := p.seen(t, selector); !regexp.MustCompile(want).MatchString(got) {
						t.Errorf("on %v, %s does not match %s:\n%s", s, selector, want, got)
					}
				}
			}
		})
	}
	for name := range stories {
		if pages[name] == "" {
			t.Errorf("%s was not opened", name)
		}
	}

	t.Run("a page that is spoilt on purpose is caught", func(t *testing.T) {
		server := httptest.NewServer(http.NotFoundHandler())
		defer server.Close()
		for kind, style := range map[string]string{
			"too wide":                "table { min-width: 40rem }",
			"cut off":                 "section { overflow-x: auto } table { min-width: 40rem }",
			"hidden":                  "td.leading { display: none }",
			"overlap":                 "text.time { font-size: 2rem }",
			"tiny":                    "small { font-size: 8px }",
			"faint":                   ".better { color: #16743a }",
			"wrong scheme":            "html { background: #fff }",
			"not on the first screen": ".title { height: 60rem }",
			"request":                 "body { background-image: url(" + server.URL + ") }",
		} {
			dark := screen{390, "dark"}
			p.show(t, strings.Replace(pages["demo:lucky-host"]+`<p class="better">gain`, "</style>", style+"</style>", 1), dark)
			if !slices.ContainsFunc(p.faults(t, dark), func(f string) bool { return strings.HasPrefix(f, kind) }) {
				t.Errorf("%q is not found to be %s", style, kind)
			}
		}
	})
}
