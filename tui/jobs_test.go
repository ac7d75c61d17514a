package tui

import (
	"testing"
	"time"

	"jitdash/model"
)

func TestJobsHaveTheirOwnScreensUnderTheOneVerdict(t *testing.T) {
	web, jobs := healthy(""), healthy("")
	jobs.Workload, jobs.Beside = "jobs", true
	jobs.Verdict.State, jobs.Verdict.Reasons = model.Undecided, []string{"Too little data"}
	web.Jobs = &jobs
	s := open(t, 80, 24, live(web))
	s.sees("[web] jobs", "FASTER", "2 routes")
	s.press("J")
	s.sees("web [jobs]", "KEEP WATCHING  jobs alone: Too little data", "2 jobs")
	s.wait(time.Hour)
	s.sees("CANNOT TELL")

	web.Verdict.State = model.Worse
	web.Checks = []model.Finding{{Code: "jobs", Title: "jobs", Standing: model.Breached, Text: "Jobs: 9 crashes"}}
	s = open(t, 80, 24, live(web))
	s.sees("[web] jobs!", "ROLL BACK")
	s.press("v")
	s.press("enter")
	s.sees("[jobs]", "Why KEEP WATCHING")

	s = open(t, 80, 24, live(healthy("")))
	s.press("J")
	s.sees("no jobs are compared")
}
