package embedded

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"

	"jitdash/internal/format"
)

// A decoder stores the lines of a recording. Parsing labels is most of the work
// and a series recurs on every scrape, so each is parsed once and then known by its text.
type decoder struct {
	store *Store
	known map[string]*Handle
	ended bool // # EOF has come, and no sample since

	// The previous sample, whose series the next line usually shares.
	name   []byte
	handle *Handle
}

const sampleShape = `name{label="value"} VALUE UNIX_SECONDS`

func (d *decoder) decode(line []byte) error {
	line = bytes.TrimSpace(line)
	if len(line) == 0 || line[0] == '#' {
		d.ended = d.ended || bytes.EqualFold(bytes.TrimLeft(line, "# \t"), []byte("EOF"))
		return nil
	}
	rest, same := bytes.CutPrefix(line, d.name)
	if !same || len(rest) < 2 || rest[0] != ' ' || rest[1] < '0' || rest[1] > '9' {
		end := nameEnd(line)
		if err := d.choose(line[:end]); err != nil {
			return err
		}
		rest = line[end:]
	}

	valueText, rest := field(rest)
	stamp, rest := field(rest)
	extra, _ := field(rest)
	value, err := strconv.ParseFloat(string(valueText), 64)
	if err != nil {
		return fmt.Errorf("the value %s is not a number; expected %s", excerpt(valueText), sampleShape)
	}
	ms, err := parseStamp(stamp)
	if err != nil {
		return err
	}
	if len(extra) > 0 && extra[0] != '#' { // '#' opens an exemplar
		return fmt.Errorf("unexpected %s after the timestamp; expected %s", excerpt(extra), sampleShape)
	}
	d.handle.Append(ms, value)
	d.ended = false
	return nil
}

// choose makes the series with this text the current one.
func (d *decoder) choose(name []byte) error {
	d.name = append(d.name[:0], name...)
	if d.handle = d.known[string(name)]; d.handle != nil {
		return nil
	}
	if len(name) > 0 && name[0] == '{' && bytes.Contains(name, []byte("__name__=")) {
		return errors.New("this is the format of `promtool tsdb dump`; use `promtool tsdb dump-openmetrics` instead")
	}
	page, err := parseName(name)
	if err != nil || len(page) != 1 {
		return fmt.Errorf("%s is not a metric name with labels, each once; expected %s", excerpt(name), sampleShape)
	}
	d.handle = d.store.Series(page[0])
	d.known[string(name)] = d.handle
	return nil
}

// nameEnd returns the length of the metric name and labels that open a line.
func nameEnd(line []byte) int {
	end := bytes.IndexAny(line, "{ \t")
	if end < 0 {
		return len(line)
	}
	if next, _ := field(line[end:]); len(next) == 0 || next[0] != '{' {
		return end
	}
	for quoted := false; end < len(line); end++ {
		switch c := line[end]; {
		case c == '\\':
			end++
		case c == '"':
			quoted = !quoted
		case c == '}' && !quoted:
			return end + 1
		}
	}
	return len(line)
}

// field splits off the first word.
func field(text []byte) (word, rest []byte) {
	start := 0
	for start < len(text) && (text[start] == ' ' || text[start] == '\t') {
		start++
	}
	end := start
	for end < len(text) && text[end] != ' ' && text[end] != '\t' {
		end++
	}
	return text[start:end], text[end:]
}

func parseStamp(text []byte) (int64, error) {
	if len(text) == 0 || text[0] == '#' {
		return 0, errors.New("the sample has no timestamp, like a single page from /metrics; " + recordHint)
	}
	if ms, ok := milliseconds(string(text)); ok && ms >= 0 {
		return ms, nil
	}
	if n, err := strconv.ParseFloat(string(text), 64); err == nil && n >= 1e11 && n < 1e13 {
		return 0, fmt.Errorf("the timestamp %s is in milliseconds; divide by 1000 for seconds", excerpt(text))
	}
	return 0, fmt.Errorf("the timestamp %s is not a time in Unix seconds; expected %s", excerpt(text), sampleShape)
}

// excerpt quotes a piece of a file for an error message.
func excerpt(text []byte) string {
	const longest = 80
	if len(text) > longest {
		return "'" + format.Plain(string(text[:longest])) + "...'"
	}
	return "'" + format.Plain(string(text)) + "'"
}
