package source

import (
	"errors"
	"fmt"
	"strings"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/format"
)

// mostNamed is how many pages that are down get a line each.
const mostNamed = 10

// health tells how the last round of scrapes went.
func (s *Scraper) health() fleet.Scrapes {
	var h fleet.Scrapes
	var down []string
	for _, p := range s.pages {
		if p.err != nil {
			down = append(down, format.Plain(p.name()+" is down: "+p.err.Error()))
		}
		if !p.answered {
			h.NeverAnswered = append(h.NeverAnswered, p.labels.Get("instance"))
		}
	}
	anyUp := len(down) < len(s.pages)
	if more := len(down) - mostNamed; more > 0 {
		down = append(down[:mostNamed], fmt.Sprint(more, " more pages are down"))
	}
	for _, text := range down {
		h.Warn("page_down", text+".")
	}
	switch {
	case anyUp:
	case len(down) == 1:
		h.Err = errors.New(down[0])
	default:
		h.Err = fmt.Errorf("no page answers: %s\n%s", down[0], strings.Join(down[1:], "\n"))
	}
	if s.targetsErr != nil {
		summary, _, _ := strings.Cut(s.targetsErr.Error(), "\n")
		h.Warn("targets_unread", "The last good list of pages is still in use. "+summary+".")
	}
	if s.spillErr != nil {
		h.Warn("memory_grows", "Memory will grow until TMPDIR has room: "+s.spillErr.Error()+".")
	}
	return h
}
