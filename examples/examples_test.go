//go:build integration

// Package examples runs each example's own commands against a real Prometheus, as its deploy tool would.
// The tools themselves are not run. The hook follows the source of Kamal 2.12.
package examples

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/goccy/go-yaml"

	"jitdash/internal/dev/fixture"
	"jitdash/internal/dev/testserver"
)

// rollout is a simulated canary on a real server, with the exit code that check gives it.
type rollout struct {
	name, url string
	code      int
	started   time.Time
	bin       string // the folder of jitdash
}

// exporter has the labels that each of the tools would give. Its groups are shop-primary and shop.
const exporter = `target job="shop",namespace="shop",instance="$host.example:3000",%s
	summary rails_request_duration_seconds{controller="$controller",action="$action"} total
	counter rails_requests_total{status="$status"} requests`

func TestExamples(t *testing.T) {
	bin := t.TempDir()
	if out, err := exec.Command("go", "build", "-o", bin, "..").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	t.Run("Kamal on two unlike hosts", func(t *testing.T) { kamalWithHistory(t, bin) })
	for name, c := range map[string]struct {
		code   int
		change func(*fixture.Host)
	}{
		"faster":     {0, func(*fixture.Host) {}},
		"failing":    {1, func(h *fixture.Host) { h.Errors = 0.02 }},
		"warming up": {3, func(h *fixture.Host) { h.From = 32 }},
		"silent":     {3, func(h *fixture.Host) { h.To = 25 }},
		"no server":  {3, func(*fixture.Host) {}},
	} {
		t.Run(name, func(t *testing.T) {
			world := fixture.New(time.Now().Add(time.Minute))
			stable, canary := world, world
			stable.Hosts, canary.Hosts = world.Hosts[:3], world.Hosts[3:]
			for i := range canary.Hosts {
				c.change(&canary.Hosts[i])
			}
			file := func(w fixture.World, labels string) string {
				return fixture.File(t, w.Store(fixture.Parse(t, fmt.Sprintf(exporter, labels))))
			}
			server := testserver.Load(t, testserver.Prometheus3,
				file(stable, `track="stable",app="shop-primary",rollouts_pod_template_hash="7d4b9"`),
				file(canary, `track="canary",app="shop",rollouts_pod_template_hash="5f6c8"`))
			if name == "no server" {
				server.Stop()
			}
			r := rollout{name, server.URL, c.code, world.At(5), bin}
			t.Run("Kamal", r.kamal)
			t.Run("Argo Rollouts", r.argo)
			t.Run("Flagger", r.flagger)
			t.Run("GitHub Actions", r.actions)
		})
	}
}

// expect runs a command in a folder, with little else than some variables, and checks its exit code.
func (r rollout) expect(t *testing.T, code int, dir string, env []string, command ...string) {
	t.Helper()
	gates, _ := filepath.Abs("flagger")
	cmd := exec.Command("env", command...)
	cmd.Dir = dir
	cmd.Env = append([]string{"PATH=" + r.bin + ":" + gates + ":/usr/bin:/bin", "TMPDIR=" + dir}, env...)
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != code {
		t.Errorf("%q: %v, want exit %d\n%s", command, err, code, out)
	}
}

// read decodes one part of the first document in a YAML file that has it.
func read(t *testing.T, file, path string, into any) {
	t.Helper()
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	query, err := yaml.PathString(path)
	if err == nil {
		err = query.Read(bytes.NewReader(text), into)
	}
	if err != nil {
		t.Fatalf("%s in %s: %v", path, file, err)
	}
}

func (r rollout) kamal(t *testing.T) {
	hook, _ := filepath.Abs("kamal/post-app-boot")
	project := t.TempDir()
	const first, second = "app-4.example,app-5.example,app-6.example", "app-1.example,app-2.example,app-3.example"
	boot := func(code int, hosts string, env ...string) {
		t.Helper()
		r.expect(t, code, project, append([]string{
			"JITDASH_URL=" + r.url, "JITDASH_WAIT=300ms", "KAMAL_SERVICE=shop", "KAMAL_VERSION=abc", "KAMAL_COMMAND=deploy",
			"KAMAL_HOSTS=" + hosts, "KAMAL_RECORDED_AT=" + r.started.UTC().Format(time.RFC3339),
		}, env...), hook)
	}
	boot(r.code, first)
	boot(0, first, "KAMAL_COMMAND=rollback")
	boot(3, first+","+second, "KAMAL_VERSION=all", "JITDASH_WAIT=45m") // with no baseline it does not wait
	if r.code != 0 {
		boot(r.code, first) // trying again is no way round it
		return
	}
	boot(0, second)
	boot(1, second, "KAMAL_VERSION=other") // judged by itself, this batch is the slower
	// The same version again, perhaps with the JIT turned on, needs a verdict of its own.
	boot(3, first, "KAMAL_RECORDED_AT="+time.Now().Add(-time.Second).UTC().Format(time.RFC3339))
	boot(1, second)
}

// The canary is 30% slower by nature, which hides its gain from all but its own history.
func kamalWithHistory(t *testing.T, bin string) {
	world := fixture.New(time.Now().Add(time.Minute))
	world.Minutes, world.Hosts = 180, []fixture.Host{
		{Name: "old"}, {Name: "new", Candidate: true, Slowdown: 0.3, Switch: 120, Restarts: []int{120}},
	}
	file := fixture.File(t, world.Store(fixture.Parse(t, fmt.Sprintf(exporter, `env="production"`))))
	hook, _ := filepath.Abs("kamal/post-app-boot")
	rollout{bin: bin}.expect(t, 0, t.TempDir(), []string{
		"JITDASH_URL=" + testserver.Load(t, testserver.Prometheus3, file).URL, "JITDASH_WAIT=300ms", "KAMAL_SERVICE=shop",
		"KAMAL_VERSION=abc", "KAMAL_HOSTS=new.example", "KAMAL_RECORDED_AT=" + world.At(120).UTC().Format(time.RFC3339),
	}, hook)
}

func (r rollout) argo(t *testing.T) {
	const file, job = "argo-rollouts/rollout.yaml", "$.spec.metrics[0].provider.job.spec"
	var args []string
	retries := -1
	read(t, file, job+".template.spec.containers[0].args", &args)
	read(t, file, job+".backoffLimit", &retries)
	if retries != 0 {
		t.Error("a failed check would be tried again")
	}
	// Argo's assessMetricStatus fails a metric after an Inconclusive measurement only under these limits.
	for key, want := range map[string]int{
		"count": 1, "consecutiveSuccessLimit": 1, "inconclusiveLimit": 1, "failureLimit": -1,
	} {
		var got int
		read(t, file, "$.spec.metrics[0]."+key, &got)
		if got != want {
			t.Errorf("%s is %d, so a Job that cannot run would not abort the rollout", key, got)
		}
	}
	var given []struct {
		Name      string
		ValueFrom struct {
			Hash string `yaml:"podTemplateHashValue"`
		} `yaml:"valueFrom"`
	}
	read(t, file, "$.spec.strategy.canary.steps[1].analysis.args", &given)
	values := []string{"{{args.prometheus}}", r.url, "{{args.wait}}", "300ms"}
	for _, arg := range given {
		value := map[string]string{"Stable": "7d4b9", "Latest": "5f6c8", "": "shop"}[arg.ValueFrom.Hash]
		values = append(values, "{{args."+arg.Name+"}}", value)
	}
	for i := range args {
		args[i] = strings.NewReplacer(values...).Replace(args[i])
	}
	r.expect(t, r.code, t.TempDir(), nil, append([]string{"jitdash"}, args...)...)
}

func (r rollout) flagger(t *testing.T) {
	var hooks []struct {
		Type     string
		Metadata struct{ Cmd string }
	}
	read(t, "flagger/canary.yaml", "$.spec.analysis.webhooks", &hooks)
	pod := t.TempDir()
	// The load tester answers 200 if the command succeeds, and 500 if not.
	call := func(kind string, succeeds bool) {
		t.Helper()
		for _, hook := range hooks {
			if hook.Type == kind {
				code := map[bool]int{true: 0, false: 1}[succeeds]
				r.expect(t, code, pod, []string{"JITDASH_URL=" + r.url}, "bash", "-c", hook.Metadata.Cmd+" || exit 1")
				return
			}
		}
		t.Fatalf("there is no %s hook", kind)
	}
	holds := func() {
		t.Helper()
		call("rollback", false)
		call("confirm-promotion", false)
	}
	call("pre-rollout", true)
	holds() // what the server has so far is the last revision's
	noted, _ := filepath.Glob(filepath.Join(pod, "jitdash-*"))
	if len(noted) != 1 || os.WriteFile(noted[0], fmt.Append(nil, r.started.Unix()), 0o600) != nil {
		t.Fatalf("cannot move the start back in %q", noted)
	}
	call("rollback", r.code == 1)
	call("confirm-promotion", r.code == 0)
	call("post-rollout", true)
	holds() // Flagger asks about rolling the next revision back before it calls pre-rollout
}

// The load tester's root file system is read-only, and it sets no TMPDIR.
func TestFlaggersGateKeepsItsStateInSharedMemory(t *testing.T) {
	name := fmt.Sprint("test-", os.Getpid())
	for _, hook := range []string{"pre-rollout", "post-rollout"} {
		rollout{}.expect(t, 0, t.TempDir(), []string{"TMPDIR="}, "jitdash-gate", hook, "shop", name)
		if _, err := os.Stat("/dev/shm/jitdash-shop-" + name); (err == nil) != (hook == "pre-rollout") {
			t.Errorf("after %s: %v", hook, err)
		}
	}
}

func (r rollout) actions(t *testing.T) {
	type step struct {
		ID, If, Run string
		Lenient     bool `yaml:"continue-on-error"`
	}
	var steps []step
	read(t, "github-actions/deploy.yml", "$.jobs.deploy.steps", &steps)
	at := slices.IndexFunc(steps, func(s step) bool { return s.ID == "verdict" })
	if next := steps[at+1]; next.ID != "promote" || next.If != "" || steps[at].Lenient {
		t.Error("promoting does not hang on the verdict's success")
	}
	dir := t.TempDir()
	env := []string{"JITDASH_URL=" + r.url, fmt.Sprint("STARTED=", r.started.Unix()), "WAIT=300ms"}
	r.expect(t, r.code, dir, append(env, "GITHUB_STEP_SUMMARY=summary"), "bash", "-e", "-c", steps[at].Run)
	summary, _ := os.ReadFile(filepath.Join(dir, "summary"))
	want := map[string]string{"faster": "FASTER", "failing": "ROLL BACK", "warming up": "KEEP WATCHING"}[r.name]
	if want == "" {
		want = "CANNOT TELL"
	}
	if !strings.Contains(string(summary), "## "+want) {
		t.Errorf("the run's page lacks %s:\n%s", want, summary)
	}
}

func TestTheWorkflowIsValid(t *testing.T) {
	actionlint := testserver.Tool("actionlint", "bin", "actionlint")
	if out, err := exec.Command(actionlint, "github-actions/deploy.yml").CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, out)
	}
}

// The schemas come with the tools' Go modules, which the product's own module should not require.
func TestTheManifestsAreValid(t *testing.T) {
	test := exec.Command("go", "test", "-C", "../internal/dev/tools/schemas", "-count=1", ".")
	if out, err := test.CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, out)
	}
}
