package tui

import (
	"slices"
	"time"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"jitdash/internal/feed"
	"jitdash/internal/format"
)

// press routes a key: to a filter being typed, to the app, and else to the top screen.
func (a *app) press(k tea.KeyPressMsg) tea.Cmd {
	if f := a.typing(); f != nil && f.edit(k) {
		return nil
	}
	if _, r := a.shown(a.report()); r.Arm != "" {
		a.result = r.Name() // from now on, a change of rank does not change the arm on show
	}
	switch {
	case key.Matches(k, keyQuit, keyInterrupt):
		return tea.Quit
	case key.Matches(k, keySuspend) && a.jobControl:
		return suspendJob
	case key.Matches(k, keySuspend):
		a.notify(plain.text("there is no shell to suspend to; q quits"))
	case key.Matches(k, keyRedraw):
		return tea.ClearScreen
	case key.Matches(k, keyMouse):
		a.clicks = !a.clicks
		a.notify(clicksNotice(a.clicks))
	case key.Matches(k, keySave, keySavePage, keyCopyReport, keyCopyQuery):
		return a.share(k)
	case a.width < minWidth || a.height < minHeight:
	case a.navigate(k), a.adjust(k), a.request(k):
	case a.status.Report != nil || needsNoResult(a.top()) || a.tab == notesTab:
		a.act(a.top().press(a.screenData(), k))
	}
	return nil
}

func (a *app) act(act action) {
	if act.close {
		a.stack = a.stack[:len(a.stack)-1]
	}
	if act.open != nil {
		a.stack = append(a.stack, act.open)
	}
	if act.show != "" {
		a.result = act.show
	}
	a.jobs = a.jobs || act.jobs
	if act.home {
		a.tab = 0
	}
	if act.send != nil {
		a.status.Notice = "" // so that the same answer shows a second time
		a.feed.Send(act.send)
	}
}

// navigate handles the keys that change the screen, and reports whether k is one.
func (a *app) navigate(k tea.KeyPressMsg) bool {
	tabs := a.openTabs()
	_, picking := a.top().(*picker)
	_, helping := a.top().(*helpPage)
	_, querying := a.top().(*queryPage)
	_, explaining := a.top().(*whyScreen)
	switch onTab := len(a.stack) == 0; {
	case key.Matches(k, keyScreen):
		a.tab, a.stack = slices.Index(keyScreen.Keys(), k.String()), nil
	case key.Matches(k, keyArms) && tabs > armsTab:
		a.tab, a.stack = armsTab, nil
	case key.Matches(k, keyArms):
		a.notify(plain.text("there is only one candidate; --arms LABEL compares every value of a label"))
	case key.Matches(k, keyNext), key.Matches(k, keyRight) && onTab:
		a.tab, a.stack = (a.tab+1)%tabs, nil
	case key.Matches(k, keyPrevious), key.Matches(k, keyLeft) && onTab:
		a.tab, a.stack = (a.tab+tabs-1)%tabs, nil
	case key.Matches(k, keyBack) && !onTab && !picking, key.Matches(k, keyWhy) && explaining,
		key.Matches(k, keyHelp) && helping, key.Matches(k, keyPick) && picking, key.Matches(k, keyQuery) && querying:
		a.act(action{close: true})
	case key.Matches(k, keyHelp):
		a.act(action{open: newHelp()})
	case key.Matches(k, keyWhy):
		a.act(action{open: newWhy()})
	case key.Matches(k, keyPast):
		a.past, a.stack = !a.past, nil
		if _, title := a.lastResult(); a.past && title == "" {
			a.past = false
			a.notify(plain.text("no comparison has ended in this window"))
		}
		a.followTabs(tabs)
	case key.Matches(k, keyPick):
		a.act(action{open: newPicker()})
	case key.Matches(k, keyQuery):
		if c := a.focused(); c != nil {
			a.act(action{open: newQueryPage(keyOf(c))})
		}
	default:
		return false
	}
	return true
}

// adjust handles the keys that change what the screens look at.
func (a *app) adjust(k tea.KeyPressMsg) bool {
	if !key.Matches(k, keyStat, keyMeasure, keySplit, keyJobs) {
		return false
	}
	s := a.screenData()
	_, web := a.shown(a.report())
	wanted := s.timeStat
	switch {
	case key.Matches(k, keyJobs):
		if web.Jobs == nil {
			a.notify(plain.text("no jobs are compared beside these figures"))
			return true
		}
		a.jobs, a.stack = !s.result.Beside, nil // an open route or host was the other workload's
		if a.tab == armsTab {
			a.tab = 0
		}
		return true
	case key.Matches(k, keyStat):
		wanted.Stat = nextIn(wanted.Stat, offeredStats(s.result, wanted.Measure))
	case key.Matches(k, keyMeasure):
		wanted.Measure = nextIn(wanted.Measure, offeredMeasures(s.result))
	default:
		var names []string
		for _, r := range a.report().Results {
			names = append(names, r.Name())
		}
		a.result = nextIn(web.Name(), names)
		if len(names) < 2 {
			a.notify(plain.text("there is only one comparison; --split LABEL makes one per cluster"))
		}
		return true
	}
	if wanted == s.timeStat {
		a.notify(plain.text("the exporter offers no other; jitdash doctor says what to add"))
	}
	a.timeStat = wanted
	if d, ok := a.top().(*detail); ok {
		d.refocus(s.timeStat, nearestOffered(s.result, wanted))
	}
	return true
}

// request handles the keys that ask something of the feed.
func (a *app) request(k tea.KeyPressMsg) bool {
	var request feed.Request
	switch {
	case key.Matches(k, keyShorter, keyLonger):
		request = a.resize(key.Matches(k, keyShorter))
	case key.Matches(k, keyEarlier):
		request = feed.Pan(-1)
	case key.Matches(k, keyLater):
		request = feed.Pan(1)
	case key.Matches(k, keyLive):
		request = feed.GoLive{}
	case key.Matches(k, keyPause):
		a.status.View.Paused = !a.status.View.Paused
		request = feed.Pause(a.status.View.Paused)
	case key.Matches(k, keySwap):
		request = feed.Swap{}
	case key.Matches(k, keyRetry):
		request = feed.Retry{}
	default:
		return false
	}
	a.act(action{send: request})
	return true
}

var windowLengths = []time.Duration{
	5 * time.Minute, 15 * time.Minute, 30 * time.Minute,
	time.Hour, 3 * time.Hour, 6 * time.Hour, 12 * time.Hour, 24 * time.Hour,
}

// resize steps the window to the next round length. Past the experiment's own
// length comes 0, for all of it. The new length is noted at once, so that keys
// pressed before the feed answers add up.
func (a *app) resize(shorter bool) feed.Request {
	_, r := a.shown(a.report())
	shown, length := r.Window.End.Sub(r.Window.Start), a.status.View.Length
	if length == 0 {
		length, a.whole = shown, shown
	}
	i, exact := slices.BinarySearch(windowLengths, length)
	if exact && !shorter {
		i++
	}
	switch {
	case shorter:
		length = windowLengths[max(i-1, 0)]
	case i == len(windowLengths) || windowLengths[i] >= a.whole:
		length = 0
	default:
		length = windowLengths[i]
	}
	a.status.View.Length = length
	if length == 0 {
		a.notify(plain.text("window: the whole experiment"))
	} else {
		a.notify(plain.text("window: the last " + format.Duration(length)))
	}
	return feed.SetLength(length)
}
