package notes

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/lifecycle"
	"jitdash/internal/compare/result"
	"jitdash/internal/format"
)

// events tells what happened within the window, oldest first.
func events(c comparison) (events []result.Event) {
	for _, e := range c.study.Past.Events {
		event := result.Event{Time: e.Time, Kind: e.Kind, Side: result.Sides[e.Side]}
		event.Text, event.Host = describeEvent(c, e)
		event.Severity, event.HalfUnknown = result.WarningIf(e.Kind == lifecycle.RestartEvent), e.Crash.HalfUnknown
		if e.Kind == lifecycle.CrashEvent || e.Kind == lifecycle.FuseEvent {
			event.Severity = result.Alarm
		}
		events = append(events, event)
	}
	return events
}

// describeEvent says what happened, and names the host if there was just one.
func describeEvent(c comparison, e lifecycle.Event) (text, host string) {
	switch {
	case e.Kind == lifecycle.CrashEvent && e.Crash.HalfUnknown:
		host = e.Crash.Host.Name
		return fmt.Sprintf("%s crashed (%s; nothing shows which half)", host, causeOf(e.Crash)), host
	case e.Kind == lifecycle.CrashEvent:
		return fmt.Sprintf("%s crashed (%s)", e.Crash.Host.Name, causeOf(e.Crash)), e.Crash.Host.Name
	case e.Kind == lifecycle.FuseEvent:
		text = "The fuse blew on " + e.Fuse.Host + ", which now runs no JIT"
		if e.Fuse.Location != "" {
			text += ": its workers crashed at " + e.Fuse.Location
		}
		return text, e.Fuse.Host
	case len(e.Changes) == 0:
		return "Deploy", ""
	}
	who := format.Count(len(e.Changes), "host", "hosts") + c.words.Of[e.Side]
	if len(e.Changes) == 1 {
		who, host = e.Changes[0].Host.Name, e.Changes[0].Host.Name
	}
	switch e.Kind {
	case lifecycle.WarmEvent:
		return "Warm-up ended on " + who, host
	case lifecycle.DeployEvent:
		return describeDeploy(e.Wave, who, c.study.Step), host
	}
	return who + " " + describeChange(e.Changes[0]), host
}

func describeDeploy(wave lifecycle.Wave, who string, step time.Duration) string {
	text := "Started " + who
	upgrade := slices.IndexFunc(wave.Changes, func(c lifecycle.Change) bool { return c.Kind == lifecycle.Upgraded })
	if wave.Deploy || upgrade >= 0 {
		text = "Deployed to " + who
	}
	if took := wave.End().Sub(wave.Start()); took >= step {
		text += " over " + format.Roughly(took)
	}
	if upgrade >= 0 {
		text += ": " + describeChange(wave.Changes[upgrade])
	}
	return text
}

func describeChange(c lifecycle.Change) string {
	switch c.Kind {
	case lifecycle.Upgraded:
		if what := map[string]string{fleet.RubyVersion: "Ruby", fleet.JITName: "JIT"}[c.Fact]; what != "" {
			return fmt.Sprintf("%s %s to %s", what, c.Old, c.New)
		}
		return "JIT turned " + c.New
	case lifecycle.Switched:
		return "switched its split to " + cmp.Or(c.New, "another share")
	case lifecycle.Reforked:
		return fmt.Sprintf("reforked (generation %d)", c.Count)
	case lifecycle.WorkerReplaced:
		return fmt.Sprintf("replaced %d of %d workers", c.Count, c.Workers)
	case lifecycle.MissedScrapes:
		return "may have restarted (failed scrapes)"
	case lifecycle.CountedRestart:
		return "restarted (counted by its orchestrator)"
	case lifecycle.AllReplaced:
		return "restarted (new process IDs)"
	}
	return "restarted (" + c.Evidence + ")"
}
