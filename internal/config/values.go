package config

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// The types below keep a value as it was typed, so that "" means not given, and
// check it on the way in, so that a mistake is reported where it was made.

// Duration is a length of time: "90s", "1h30m", "1.5 hours", "2d".
type Duration string

var (
	durationPart = regexp.MustCompile(`^(\d+(?:\.\d+)?|\.\d+)\s*([a-z]+)[\s,]*`)
	units        = map[time.Duration]string{
		time.Millisecond: "ms msec", time.Second: "s sec secs second seconds", time.Minute: "m min mins minute minutes",
		time.Hour: "h hr hrs hour hours", 24 * time.Hour: "d day days", 7 * 24 * time.Hour: "w week weeks",
	}
)

func parseDuration(text string) (time.Duration, error) {
	rest := strings.ToLower(strings.TrimSpace(text))
	if rest == "0" {
		return 0, nil
	}
	var total float64
	for first := true; first || rest != ""; first = false {
		part, before := durationPart.FindStringSubmatch(rest), rest
		for unit, names := range units {
			if part != nil && strings.Contains(" "+names+" ", " "+part[2]+" ") {
				number, _ := strconv.ParseFloat(part[1], 64)
				total, rest = total+number*float64(unit), before[len(part[0]):]
			}
		}
		if rest == before || total > float64(10*365*24*time.Hour) {
			return 0, fmt.Errorf("%q is not a duration: write a number and a unit, such as 90s, 10m, 1h30m or 2d", text)
		}
	}
	return time.Duration(math.Round(total)), nil
}

// UnmarshalText checks and keeps the text.
func (d *Duration) UnmarshalText(text []byte) error { return keep(d, text, parseDuration) }

// Or returns the duration, or a default if none was given.
func (d Duration) Or(fallback time.Duration) time.Duration {
	return valueOr(d, fallback, parseDuration)
}

// Percent is a share: "25%".
type Percent string

func parsePercent(text string) (float64, error) {
	number, marked := strings.CutSuffix(strings.TrimSpace(text), "%")
	value, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if err != nil || !(value >= 0 && value < 1e6) || !marked && value != 0 {
		return 0, fmt.Errorf("%q is not a percentage: write it with its sign, such as 25%%", text)
	}
	return value / 100, nil
}

// UnmarshalText checks and keeps the text.
func (p *Percent) UnmarshalText(text []byte) error { return keep(p, text, parsePercent) }

// Count is a whole number.
type Count string

func parseCount(text string) (int, error) {
	n, err := strconv.Atoi(strings.TrimSuffix(strings.TrimSpace(text), ".0"))
	if err != nil || n < 0 {
		return 0, fmt.Errorf("%q is not a whole number of 0 or more", text)
	}
	return n, nil
}

// UnmarshalText checks and keeps the text.
func (c *Count) UnmarshalText(text []byte) error { return keep(c, text, parseCount) }

// Moment is a time: RFC 3339, Unix seconds, "14:05", or a duration to count back.
type Moment string

// At returns a Moment for a time.
func At(t time.Time) Moment {
	if t.IsZero() {
		return ""
	}
	return Moment(t.UTC().Format(time.RFC3339Nano))
}

func parseMoment(text string, now time.Time) (time.Time, error) {
	typed := strings.ToUpper(strings.TrimSpace(text))
	if seconds, err := strconv.ParseFloat(typed, 64); err == nil && seconds >= 1e9 && seconds < 1e13 {
		if seconds >= 1e12 { // milliseconds, as in Grafana's addresses
			seconds /= 1000
		}
		if seconds < 9e9 {
			return time.UnixMilli(int64(math.Round(seconds * 1000))), nil
		}
	}
	dated := strings.NewReplacer(" UTC", "Z", " +", "+", " -", "-", " ", "T", "/", "-").Replace(typed)
	for _, layout := range []string{"2006-01-02T15:04:05", "2006-01-02T15:04", "2006-01-02"} {
		for _, zone := range []string{"", "Z07:00", "Z0700"} {
			t, err := time.ParseInLocation(layout+zone, dated, now.Location())
			if err == nil && t.Year() > 1970 && t.Year() < 2200 {
				return t, nil
			}
		}
	}
	for _, layout := range []string{"15:04", "15:04:05", "3:04PM", "3PM"} {
		if clock, err := time.Parse(layout, strings.ReplaceAll(typed, " ", "")); err == nil {
			t := time.Date(now.Year(), now.Month(), now.Day(), clock.Hour(), clock.Minute(), clock.Second(), 0, now.Location())
			if t.After(now) {
				t = t.AddDate(0, 0, -1)
			}
			return t, nil
		}
	}
	if typed == "NOW" {
		return now, nil
	}
	back := strings.TrimPrefix(strings.TrimSpace(strings.TrimPrefix(strings.TrimSuffix(typed, "AGO"), "NOW")), "-")
	if d, err := parseDuration(back); err == nil {
		return now.Add(-d), nil
	}
	return time.Time{}, fmt.Errorf("%q is not a time: write 14:05, 2026-12-25T14:05:00Z, Unix seconds or 2h ago", text)
}

// UnmarshalText checks and keeps the text.
func (m *Moment) UnmarshalText(text []byte) error {
	return keep(m, text, func(text string) (time.Time, error) { return parseMoment(text, time.Now()) })
}

// Before returns the time, counting back from now, or the zero time if none was given.
func (m Moment) Before(now time.Time) time.Time {
	return valueOr(m, time.Time{}, func(text string) (time.Time, error) { return parseMoment(text, now) })
}

// Deploy is a Moment, or Auto.
type Deploy string

// Auto asks for the latest deploy in the data.
const Auto Deploy = "auto"

// UnmarshalText checks and keeps the text.
func (d *Deploy) UnmarshalText(text []byte) error {
	if strings.EqualFold(string(text), string(Auto)) {
		*d = Auto
		return nil
	}
	if err := (*Moment)(d).UnmarshalText(text); err != nil {
		return fmt.Errorf("%w; or write auto", err)
	}
	return nil
}

func keep[T ~string, V any](into *T, text []byte, parse func(string) (V, error)) error {
	if _, err := parse(string(text)); err != nil {
		return err
	}
	*into = T(text)
	return nil
}

func valueOr[T ~string, V any](text T, fallback V, parse func(string) (V, error)) V {
	if value, err := parse(string(text)); err == nil {
		return value
	}
	return fallback
}
