package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"jitdash/internal/feed"
	"jitdash/internal/format"
)

// waitLog tells a pipeline's log how a wait is going. It repeats nothing.
type waitLog struct {
	out    io.Writer
	began  time.Time
	wait   time.Duration
	status string
	told   []string // the keys of what has been said once
}

func (l *waitLog) note(u feed.Update) {
	elapsed := time.Since(l.began)
	say := func(text string) {
		fmt.Fprintf(l.out, "%s of %s: %s\n", format.Duration(elapsed), format.Duration(l.wait), format.Plain(text))
	}
	if status := statusLine(u); status != l.status {
		l.status = status
		say(status)
	}
	if u.Fault != nil || u.Progress != nil {
		return
	}
	once := func(key, text string) {
		if !slices.Contains(l.told, key) {
			l.told = append(l.told, key)
			say(text)
		}
	}
	for _, r := range u.Report.Results {
		name := r.Name()
		if name != "" {
			name += ": "
		}
		if r.Alone() {
			once("alone", "Waiting for a second group to come up. "+r.HowToCompare)
			continue
		}
		for _, c := range r.Checks {
			if c.Lasting {
				once(name+c.Code, strings.TrimSuffix(name+"Waiting is unlikely to bring a pass. "+c.Text+". "+c.Remedy, ". "))
			}
		}
		left := l.wait - elapsed
		if r.Progress != nil && r.Progress.Left > left {
			once(name, fmt.Sprintf("%sA pass needs about %s more at least, and %s is left: give a longer --wait",
				name, format.Duration(r.Progress.Left), format.Duration(left)))
		}
	}
}
