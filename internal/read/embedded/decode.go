package embedded

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/model/textparse"

	"jitdash/internal/format"
)

// A decoder stores the lines of a recording. A series recurs on every scrape, so each is parsed once and then known
// by its text. After that, most of the time would go on cache misses, as each line is of another series. So the
// series and their texts lie in memory in the order in which they came, and samples go to the store in batches.
type decoder struct {
	store *Store
	known map[string]*knownSeries
	ended bool // # EOF has come, and no sample since

	block []knownSeries   // with room for the next series
	texts strings.Builder // and for its text

	// The previous sample's series and time.
	current *knownSeries
	stamp   []byte
	ms      int64
}

type knownSeries struct {
	text   string
	handle *Handle
	next   *knownSeries // the series that followed it last time

	waiting int
	batch   [16]sample
}

func (k *knownSeries) add(s sample) {
	k.batch[k.waiting] = s
	k.waiting++
	if k.waiting == len(k.batch) {
		k.flush()
	}
}

func (k *knownSeries) flush() {
	k.handle.appendAll(k.batch[:k.waiting])
	k.waiting = 0
}

// opens reports whether a line is plainly a sample of this series.
func (k *knownSeries) opens(line []byte) bool {
	if k == nil {
		return false
	}
	n := len(k.text)
	return len(line) > n+1 && line[n] == ' ' && '0' <= line[n+1] && line[n+1] <= '9' && string(line[:n]) == k.text
}

const sampleShape = `name{label="value"} VALUE UNIX_SECONDS`

func (d *decoder) decode(line []byte) error {
	line = bytes.TrimSpace(line)
	if len(line) == 0 || line[0] == '#' {
		d.ended = d.ended || bytes.EqualFold(bytes.TrimLeft(line, "# \t"), []byte("EOF"))
		return nil
	}
	if err := d.findSeries(line); err != nil {
		return err
	}
	valueText, rest := field(line[len(d.current.text):])
	stamp, rest := field(rest)
	extra, _ := field(rest)
	value, err := strconv.ParseFloat(string(valueText), 64)
	if err != nil {
		return fmt.Errorf("the value %s is not a number; expected %s", excerpt(valueText), sampleShape)
	}
	if len(stamp) == 0 || !bytes.Equal(stamp, d.stamp) {
		if d.ms, err = parseStamp(stamp); err != nil {
			return err
		}
		d.stamp = append(d.stamp[:0], stamp...)
	}
	if len(extra) > 0 && extra[0] != '#' { // '#' opens an exemplar
		return fmt.Errorf("unexpected %s after the timestamp; expected %s", excerpt(extra), sampleShape)
	}
	d.current.add(sample{d.ms, value})
	d.ended = false
	return nil
}

// findSeries makes the series of a line the current one. A file goes either series by series or scrape by scrape,
// so the line's series is nearly always the one that followed the current series last time.
func (d *decoder) findSeries(line []byte) error {
	if d.current != nil && d.current.next.opens(line) {
		d.current = d.current.next
		return nil
	}
	name := line[:nameEnd(line)]
	found := d.known[string(name)]
	if found == nil {
		l, err := parseName(name)
		if err != nil {
			return err
		}
		found = d.addSeries(name, d.store.Series(l))
	}
	if d.current != nil {
		d.current.next = found
	}
	d.current = found
	return nil
}

func (d *decoder) addSeries(text []byte, handle *Handle) *knownSeries {
	const perBlock = 1024
	if len(d.block) == cap(d.block) {
		d.block, d.texts = make([]knownSeries, 0, perBlock), strings.Builder{}
		d.texts.Grow(perBlock * min(len(text), 256))
	}
	d.texts.Write(text)
	d.block = append(d.block, knownSeries{text: d.texts.String()[d.texts.Len()-len(text):], handle: handle})
	added := &d.block[len(d.block)-1]
	d.known[added.text] = added
	return added
}

// flush stores the samples that are still waiting.
func (d *decoder) flush() {
	for _, k := range d.known {
		k.flush()
	}
}

// parseName reads a metric name with its labels.
func parseName(name []byte) (labels.Labels, error) {
	if bytes.HasPrefix(name, []byte("{")) && bytes.Contains(name, []byte("__name__=")) {
		return labels.EmptyLabels(),
			errors.New("this is the format of `promtool tsdb dump`; use `promtool tsdb dump-openmetrics` instead")
	}
	var found []labels.Labels
	parser := textparse.NewPromParser(fmt.Appendf(nil, "%s 0\n", name), labels.NewSymbolTable(), false)
	err := eachSeries(parser, func([]byte, float64) error {
		l, err := labelsOf(parser)
		found = append(found, l)
		return err
	})
	if err != nil || len(found) != 1 {
		return labels.EmptyLabels(),
			fmt.Errorf("%s is not a metric name with labels, each once; expected %s", excerpt(name), sampleShape)
	}
	return found[0], nil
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
