package query

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/prometheus/model/labels"

	"jitdash/internal/dev/fixture"
	"jitdash/internal/read/embedded"
	"jitdash/model"
)

// slowJobs returns a fleet whose candidate serves requests faster, and runs the jobs of a target slower.
func slowJobs(t *testing.T, web, target string, more ...func(*fixture.World)) *embedded.Store {
	w := fixture.New(end)
	w.Minutes, w.Scrape = 15, time.Minute
	for _, change := range more {
		change(&w)
	}
	return w.Store(app(t, web), fixture.Parse(t, "target "+target+`
		summary sidekiq_job_runtime_seconds{worker="$controllerJob"} total only=baseline
		summary sidekiq_job_runtime_seconds{worker="$controllerJob"} total only=candidate x=2`))
}

func TestWhichJobsBelongToAnApplication(t *testing.T) {
	const groups = `,instance="$host:81",variant="$group"`
	for _, c := range []struct {
		target   string
		options  Options
		compared bool
		says     string
	}{
		{target: usualTarget, compared: true},
		{target: `job="shop-sidekiq"` + groups, compared: true},
		{target: `job="shop-sidekiq"` + groups, options: Options{Filter: `job="shop",action="show"`}, compared: true},
		{target: `job="shop-sidekiq-mailers"` + groups, compared: true},
		{target: `job="shop-admin-sidekiq"` + groups, says: "another application"},
		{target: `job="workers"` + groups, options: Options{Arms: "variant"}, compared: true},
		{target: usualTarget, options: Options{Workload: "web"}},
		{target: `job="billing-sidekiq"` + groups, says: "another application"},
		{target: `job="sidekiq",env="staging"` + groups, says: "another application"},
		{target: `job="billing",instance="$host:81"`},
		{target: `job="shop",instance="$host:81"`, says: "lack the label"},
		{target: `job="shop",instance="$host:81",variant="interp"`, says: "not run in both groups"},
	} {
		r := compare(t, slowJobs(t, usualTarget, c.target), c.options)
		want := map[bool]model.Standing{true: model.Worse, false: model.Better}[c.compared]
		said := strings.Contains(notes(r), "jobs_not_compared")
		if r.Verdict.State != want || (r.Jobs != nil) != c.compared ||
			said != (c.says != "") || !strings.Contains(notes(r), c.says) {
			t.Errorf("%s %+v: %v\n%s", c.target, c.options, r.Verdict, notes(r))
		}
	}
}

// twoSetsOfJobs returns a fleet with good, busy jobs, and mailers whose time in the candidate is multiplied.
func twoSetsOfJobs(t *testing.T, times string, mailersFrom float64) *embedded.Store {
	w := fixture.New(end)
	w.Minutes, w.Scrape = 30, time.Minute
	w.Edit = func(now fixture.Moment, s *fixture.Sample) bool {
		return s.Labels.Get("job") != "shop-sidekiq-mailers" || s.Labels.Get("variant") == "interp" ||
			now.Minute >= mailersFrom
	}
	return w.Store(app(t, usualTarget), fixture.Parse(t, `target job="shop-sidekiq",instance="$host:81",variant="$group"
		summary sidekiq_job_runtime_seconds{worker="$controllerJob"} total
		summary sidekiq_job_runtime_seconds{worker="Other$controllerJob"} total`),
		fixture.Parse(t, `target job="shop-sidekiq-mailers",instance="$host:82",variant="$group"
		summary sidekiq_job_runtime_seconds{worker="$controllerMailer"} total only=baseline
		summary sidekiq_job_runtime_seconds{worker="$controllerMailer"} total only=candidate x=`+times))
}

func TestEverySetOfJobsIsJudged(t *testing.T) {
	for _, c := range []struct {
		times      string
		want       model.Standing
		why, shown string
	}{
		{"1", model.Better, "Total time 18% lower", "of shop-sidekiq ("},
		{"2", model.Worse, "Jobs of shop-sidekiq-mailers (", "of shop-sidekiq-mailers ("},
	} {
		r := compare(t, twoSetsOfJobs(t, c.times, 0), Options{})
		if r.Verdict.State != c.want || !strings.HasPrefix(r.Verdict.Why(), c.why) ||
			!strings.Contains(notes(*r.Jobs), c.shown) || r.Jobs.Verdict.State != c.want {
			t.Errorf("x%s: %v\n%s", c.times, r.Verdict, notes(*r.Jobs))
		}
	}
}

func TestASetOfJobsThatGetsItsCandidateLaterIsJudgedToo(t *testing.T) {
	store := twoSetsOfJobs(t, "2", 12)
	early := end.Add(-20 * time.Minute)
	p := discover(t, store.Transport(), Options{Until: early})
	if r := poll(t, p, early); r.Verdict.State != model.Better || !strings.Contains(notes(r), "not run in both groups") {
		t.Errorf("before the mailers have a candidate: %v\n%s", r.Verdict, notes(r))
	}
	if r := poll(t, p, end); r.Verdict.State != model.Worse {
		t.Errorf("afterwards: %v\n%s", r.Verdict, notes(r))
	}
}

func TestJobHostsThatNeverCameUpBlockAPass(t *testing.T) {
	for up, want := range map[string]model.Standing{"0": model.Unknown, "1": model.Better} {
		w := fixture.New(end)
		w.Minutes, w.Scrape = 15, time.Minute
		jobs := fixture.Parse(t, `target job="sidekiq",instance="$host:81",variant="$group"
			summary sidekiq_job_runtime_seconds{worker="$controllerJob"} total only=baseline
			gauge up `+up+` only=candidate`)
		r := compare(t, w.Store(app(t, usualTarget), jobs), Options{})
		if r.Verdict.State != want {
			t.Errorf("up is %s: %v", up, r.Verdict)
		}
	}
}

func TestJobsFollowTheSplitIfTheyHaveItsLabel(t *testing.T) {
	regions := func(w *fixture.World) {
		w.Hosts = append(w.Hosts[:2], w.Hosts[3:5]...)
		w.Edit = func(now fixture.Moment, s *fixture.Sample) bool {
			if s.Labels.Has("region") && (now.Name == "app-1" || now.Name == "app-4") {
				s.Labels = labels.NewBuilder(s.Labels).Set("region", "eu").Labels()
			}
			return true
		}
	}
	for target, want := range map[string]string{
		usualTarget + `,region="us"`: "region=eu,region=us,region=eu jobs,region=us jobs",
		usualTarget:                  "region=eu,region=us,jobs",
	} {
		p := discover(t, slowJobs(t, usualTarget+`,region="us"`, target, regions).Transport(), Options{})
		poll(t, p, end)
		var report model.Report
		for _, s := range p.Snapshots() {
			r := model.Compare(s, model.DefaultExperiment())
			if report.Results = append(report.Results, r); r.Verdict.State != model.Worse {
				t.Errorf("%s: %v", r.Name(), r.Verdict)
			}
		}
		var names []string
		for _, r := range report.All() {
			names = append(names, r.Name())
		}
		if got := strings.Join(names, ","); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestJobsAreComparedAroundTheSameDeploy(t *testing.T) {
	w := fixture.New(end)
	w.Scrape, w.Hosts = time.Minute, w.Hosts[3:]
	for i := range w.Hosts {
		w.Hosts[i].Switch = 30
	}
	const target = `job="shop",instance="$host:80"`
	jobs := fixture.Parse(t, "target "+target+"\n"+`summary sidekiq_job_runtime_seconds{worker="$controllerJob"} total`)
	r := compare(t, w.Store(app(t, target), jobs), Options{Deploy: w.At(30)})
	if r.Jobs == nil || r.Jobs.Design != "before_after" || !near(r.Jobs.Deciding().Change, -0.1786, 0.02) {
		t.Errorf("the jobs are %+v", r.Jobs)
	}
}

func TestThereIsNoPassWhileTheJobsCannotBeRead(t *testing.T) {
	store := slowJobs(t, usualTarget, usualTarget)
	for _, refused := range []string{"", "60"} { // the step of discovery's first query, and a poll's
		s := &server{next: store.Transport()}
		p := discover(t, s, Options{})
		s.intercept = func(args url.Values, _ func() string) (int, string) {
			if strings.Contains(args.Get("query"), "sidekiq") && args.Get("step") == refused {
				return http.StatusUnprocessableEntity, refusal + `no"}`
			}
			return 0, ""
		}
		r := poll(t, p, end)
		if r.Verdict.State != model.Unknown || !strings.Contains(r.Verdict.Why(), "jobs could not be read") {
			t.Errorf("%s: %v", refused, r.Verdict)
		}
		s.intercept = nil
		if r := poll(t, p, end); r.Verdict.State != model.Worse {
			t.Errorf("%s, once it answers: %v", refused, r.Verdict)
		}
	}
}

func TestARecordingHoldsTheJobs(t *testing.T) {
	p := discover(t, slowJobs(t, usualTarget, `job="sidekiq",instance="$host:81",variant="$group"`).Transport(), Options{})
	poll(t, p, end)
	copied := embedded.New()
	add := func(series labels.Labels, ms int64, value float64) error {
		copied.Append(series, ms, value)
		return nil
	}
	if err := p.Record(t.Context(), add, func(float64) {}); err != nil {
		t.Fatal(err)
	}
	o := p.Plan().Options
	o.Workload = ""
	if r := compare(t, copied, o); r.Verdict.State != model.Worse || r.Jobs == nil {
		t.Errorf("the replay gives %v", r.Verdict)
	}
}
