// Package themes gives the dashboard's colours, by role. Every palette is chosen
// twice by hand, for 256 colours and for 16, since rounding one to the other
// turns amber into red.
package themes

import (
	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/colorprofile"
)

// Role is what a colour means.
type Role uint8

// The roles.
const (
	Text      Role = iota // the terminal's own foreground
	Muted                 // captions, and figures that are out of date
	Frame                 // borders, axes and shading
	Accent                // titles, keys and the cursor
	Better                // an improvement, or a check that passed
	Worse                 // a regression or an alarm
	Unsure                // a warning, or a change that may be noise
	Baseline              // the baseline's lines
	Candidate             // the candidate's lines
	roles
)

// Theme is a palette fitted to one terminal. The zero Theme is monochrome.
type Theme struct {
	palette *palette
	rich    bool // the terminal has 256 colours or more
}

// Names lists the themes.
func Names() []string {
	return []string{"dark", "light", "high-contrast", "colorblind", "mono"}
}

// New fits the named theme to a terminal. Any other name, such as "auto", gives
// dark or light to suit the background.
func New(name string, darkBackground bool, colors colorprofile.Profile) Theme {
	onDark, onLight := &dark, &light
	switch name {
	case "dark":
		onLight = onDark
	case "light":
		onDark = onLight
	case "high-contrast":
		onDark, onLight = &contrastDark, &contrastLight
	case "colorblind":
		onDark, onLight = &colorblindDark, &colorblindLight
	}
	rich := colors >= colorprofile.ANSI256
	switch {
	case name == "mono" || colors < colorprofile.ANSI:
		return Theme{}
	case darkBackground:
		return Theme{onDark, rich}
	default:
		return Theme{onLight, rich}
	}
}

// Style returns the style of a role.
func (t Theme) Style(role Role) lipgloss.Style {
	style := lipgloss.NewStyle()
	switch {
	case t.palette == nil:
		return style.Faint(role == Muted || role == Frame).Bold(role == Worse || role == Accent)
	case role == Text:
		return style
	case t.rich:
		return style.Foreground(t.palette.roles[role].rich)
	default:
		return style.Foreground(t.palette.roles[role].basic)
	}
}

// Selected returns a style as it looks in the row under the cursor. Sixteen
// colours hold no background on which all the others can be read, so there it is bold.
func (t Theme) Selected(style lipgloss.Style) lipgloss.Style {
	if !t.rich {
		return style.Bold(true)
	}
	return style.Background(t.palette.selection)
}
