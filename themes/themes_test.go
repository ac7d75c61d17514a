package themes

import (
	"image/color"
	"math"
	"testing"

	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"
)

// contrast is the WCAG 2 contrast ratio, from 1 to 21.
func contrast(a, b color.Color) float64 {
	luminance := func(c color.Color) float64 {
		linear := func(channel uint32) float64 {
			if v := float64(channel) / 0xffff; v > 0.04045 {
				return math.Pow((v+0.055)/1.055, 2.4)
			}
			return float64(channel) / 0xffff / 12.92
		}
		r, g, b, _ := c.RGBA()
		return 0.2126*linear(r) + 0.7152*linear(g) + 0.0722*linear(b) + 0.05
	}
	return max(luminance(a)/luminance(b), luminance(b)/luminance(a))
}

var textRoles = []Role{Muted, Accent, Better, Worse, Unsure, Baseline, Candidate}

func TestTextIsReadable(t *testing.T) {
	for _, c := range []struct {
		name  string
		dark  bool
		least float64
	}{
		{"dark", true, 4.5}, {"light", false, 4.5}, {"colorblind", true, 4.5}, {"colorblind", false, 4.5},
		{"high-contrast", true, 7}, {"high-contrast", false, 7},
	} {
		background := color.White
		if c.dark {
			background = color.Black
		}
		rich, basic := New(c.name, c.dark, colorprofile.TrueColor), New(c.name, c.dark, colorprofile.ANSI)
		for _, role := range textRoles {
			selected := rich.Selected(rich.Style(role))
			for where, excess := range map[string]float64{
				"in 256 colours":   contrast(rich.Style(role).GetForeground(), background) - c.least,
				"under the cursor": contrast(selected.GetForeground(), selected.GetBackground()) - 3.5,
				"in 16 colours":    contrast(basic.Style(role).GetForeground(), background) - 3.5,
			} {
				if excess < 0 {
					t.Errorf("%+v: role %d lacks %.1f of contrast %s", c, role, -excess, where)
				}
			}
		}
	}
}

func TestSixteenColoursKeepMeaningsApart(t *testing.T) {
	for _, name := range []string{"dark", "light", "high-contrast", "colorblind"} {
		for _, dark := range []bool{true, false} {
			theme := New(name, dark, colorprofile.ANSI)
			for _, pair := range [][2]Role{
				{Better, Worse}, {Better, Unsure}, {Worse, Unsure},
				{Baseline, Candidate}, {Better, Baseline}, {Better, Candidate},
			} {
				a, b := theme.Style(pair[0]).GetForeground(), theme.Style(pair[1]).GetForeground()
				if a.(ansi.BasicColor) == b.(ansi.BasicColor) {
					t.Errorf("%s, dark %t: roles %d share a colour", name, dark, pair)
				}
			}
		}
	}
}

func TestNameAndBackgroundChooseThePalette(t *testing.T) {
	for _, c := range []struct {
		name   string
		dark   bool
		colors colorprofile.Profile
		want   *palette
	}{
		{"auto", true, colorprofile.ANSI256, &dark},
		{"", false, colorprofile.ANSI256, &light},
		{"dark", false, colorprofile.ANSI256, &dark},
		{"light", true, colorprofile.ANSI, &light},
		{"colorblind", false, colorprofile.ANSI, &colorblindLight},
		{"mono", true, colorprofile.TrueColor, nil},
		{"dark", true, colorprofile.ASCII, nil},
	} {
		if New(c.name, c.dark, c.colors).palette != c.want {
			t.Errorf("%q, dark %t, %s: wrong palette", c.name, c.dark, c.colors)
		}
	}
}
