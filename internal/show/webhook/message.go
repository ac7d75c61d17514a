package webhook

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"jitdash/internal/format"
	"jitdash/internal/show/alert"
	"jitdash/model"
)

// These keep a message readable, and within Mattermost's 16,383 characters.
const (
	mostCrashes = 5
	mostLines   = 15
	longestLine = 200
)

// body returns the request that posts some events as one message. Slack takes the text
// as it is with mrkdwn off. Mattermost ignores that field, and reads the text as Markdown.
func body(events []alert.Event) []byte {
	title := "jitdash: " + events[0].Source
	if events[len(events)-1].Simulated {
		title += " (SIMULATED)"
	}
	crashes := 0
	events = slices.DeleteFunc(slices.Clone(events), func(e alert.Event) bool {
		if e.Kind == alert.Crash {
			crashes++
		}
		return e.Kind == alert.Crash && crashes > mostCrashes
	})
	lines := fit(events)
	if crashes > mostCrashes {
		lines = append(lines, format.Count(crashes-mostCrashes, "more crash", "more crashes"))
	}
	lines = slices.Insert(lines, 0, title)
	for i, line := range lines {
		lines[i] = defuse(ansi.Truncate(format.Plain(line), longestLine, "..."))
	}
	text, _ := json.Marshal(map[string]any{"text": strings.Join(lines, "\n"), "mrkdwn": false}) // it cannot fail
	return text
}

// fit returns the events' lines, at most mostLines of them. It leaves out the oldest, and a current ROLL BACK last.
func fit(events []alert.Event) (lines []string) {
	total := len(events)
	for i := 0; total > mostLines && len(events) >= mostLines && i < len(events); {
		if e := events[i]; e.Kind == alert.Verdict && e.State == model.Worse && e.StillTrue(events[i+1:]) {
			i++
		} else {
			events = slices.Delete(events, i, i+1)
		}
	}
	if total > mostLines {
		events = events[len(events)-(mostLines-1):]
		lines = append(lines, format.Count(total-len(events), "other event", "other events"))
	}
	for _, e := range events {
		lines = append(lines, e.Text)
	}
	return lines
}

const zeroWidthSpace = "\u200b"

var (
	entities = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	// marker starts a mention, a channel's name or the address of a Markdown link.
	marker = regexp.MustCompile(`[@~\]]|\B#`)
	// inAddress is where a scheme or a part of a domain ends: "http://", "mailto:x", "evil.example".
	inAddress = regexp.MustCompile(`([.:])([\pL/])`)
)

// defuse keeps text from becoming a link or a mention. The chats share no way to escape those,
// so an invisible space breaks them up.
func defuse(text string) string {
	text = marker.ReplaceAllString(text, "${0}"+zeroWidthSpace)
	return entities.Replace(inAddress.ReplaceAllString(text, "${1}"+zeroWidthSpace+"${2}"))
}
