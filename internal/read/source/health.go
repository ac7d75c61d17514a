package source

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/format"
)

// mostNamed is how many pages that are down get a line each.
const mostNamed = 10

// health tells how the last round of scrapes went.
func (s *Scraper) health() fleet.Scrapes {
	var h fleet.Scrapes
	var up, down []*page
	for _, p := range s.pages {
		if p.failure == nil {
			up = append(up, p)
		} else {
			down = append(down, p)
		}
		if !p.answered {
			h.NeverAnswered = append(h.NeverAnswered, p.labels.Get("instance"))
		}
	}
	lines := describeDown(down)
	for _, line := range lines {
		h.Warn("page_down", line)
	}
	if len(up) == 0 {
		h.Err = errors.New(strings.Join(lines, "\n"))
		if len(down) > 1 {
			h.Err = fmt.Errorf("no page answers: %w", h.Err)
		}
	}
	// An application may have metrics of its own at the probe's address, and shows them if the token is wrong.
	switch others := slices.DeleteFunc(slices.Clone(up), func(p *page) bool { return p.hasProbe }); {
	case len(others) == 0:
	case len(others) == len(up):
		h.WithoutProbe = fmt.Sprintf("there are metrics at %s, but none of requests. %s",
			names(others), others[0].TokenAdvice)
	default:
		h.Warn("page_without_probe", fmt.Sprintf("There are metrics at %s, but not the probe's. %s",
			names(others), others[0].TokenAdvice))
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

// describeDown returns a line for each page that is down. Of pages that fail alike, the first has the advice.
func describeDown(down []*page) (lines []string) {
	advised := map[string]bool{}
	for _, p := range down[:min(len(down), mostNamed)] {
		line := p.name() + " is down: " + p.failure.Summary + "."
		if p.failure.Advice != "" && !advised[p.failure.Summary] {
			line += " " + p.failure.Advice
			advised[p.failure.Summary] = true
		}
		lines = append(lines, format.Plain(line))
	}
	if more := len(down) - mostNamed; more > 0 {
		lines = append(lines, format.Count(more, "more page is down.", "more pages are down."))
	}
	return lines
}

// names lists the first few of some pages.
func names(pages []*page) string {
	var first []string
	for _, p := range pages[:min(len(pages), 3)] {
		first = append(first, p.name())
	}
	if more := len(pages) - len(first); more > 0 {
		first = append(first, fmt.Sprintf("and %d more", more))
	}
	return format.Plain(strings.Join(first, " "))
}
