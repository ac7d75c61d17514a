package webhook

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"jitdash/internal/format"
	"jitdash/internal/show/alert"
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
	var lines []string
	crashes := 0
	for _, e := range events {
		if e.Kind == alert.Crash {
			crashes++
		}
		if e.Kind != alert.Crash || crashes <= mostCrashes {
			lines = append(lines, e.Text)
		}
	}
	if extra := len(lines) - mostLines; extra > 0 {
		lines[extra] = format.Count(extra+1, "earlier event", "earlier events")
		lines = lines[extra:]
	}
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
