package embedded

import (
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"slices"
	"time"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/model/textparse"
)

// maxPageSeries bounds the memory that one page can take.
const maxPageSeries = 250_000

// ErrTooManySeries is the error for a page that is in the right format, but too large.
var ErrTooManySeries = fmt.Errorf("the page has more than the limit of %d series", maxPageSeries)

// ErrCutOff is the error for a page that seems to have lost its last lines.
var ErrCutOff = errors.New("the page seems cut off: it has no Content-Length, and ends sooner than the last one did")

// Page is the text of one scrape.
type Page struct {
	Text        []byte
	OpenMetrics bool // or else Prometheus's text format
	MayBeCut    bool // nothing has shown that it is whole
}

// Target stores the successive pages of one exporter. It is not safe for concurrent use.
type Target struct {
	store  *Store
	labels labels.Labels
	known  map[uint64]*series // by the hash of their text, since parsing labels is most of the work

	previous []uint64 // the hashes of the last page that was stored, in order
	cutAt    int      // the number of series on the last page, if it was refused as cut off
}

// Target returns a target whose series gain the given labels. A label of their own
// with the same name becomes exported_NAME.
func (s *Store) Target(l labels.Labels) *Target {
	return &Target{store: s, labels: l, known: map[uint64]*series{}}
}

var textSeed = maphash.MakeSeed()

// Scrape stores a page at time t, all of it or none, and returns how many series it
// has. The caller appends the target's `up`.
func (g *Target) Scrape(page Page, t time.Time) (int, error) {
	lines, err := g.parse(page)
	if err != nil {
		return 0, err
	}
	// If two pages in a row end at the same series, those after it are really gone, as after a restart.
	if page.MayBeCut && g.endsEarly(lines) && len(lines) != g.cutAt {
		g.cutAt = len(lines)
		return 0, ErrCutOff
	}
	g.previous, g.cutAt = g.previous[:0], 0
	g.store.mu.Lock()
	defer g.store.mu.Unlock()
	for _, l := range lines {
		g.previous = append(g.previous, l.hash)
		x := g.known[l.hash]
		if x == nil {
			x = g.store.lookup(withTarget(l.labels, g.labels))
			g.known[l.hash] = x
		} else if x.trimmed {
			x = g.store.lookup(x.labels)
			g.known[l.hash] = x
		}
		if n := len(x.chunks); n == 0 || x.chunks[n-1].to != t.UnixMilli() { // of a repeated line, the first counts
			g.store.add(x, t.UnixMilli(), l.value)
		}
	}
	if len(g.known) > 2*len(lines) {
		clear(g.known) // most belong to processes that are gone
	}
	return len(lines), nil
}

type pageLine struct {
	hash   uint64
	labels labels.Labels // empty if the series is known
	value  float64
}

func (g *Target) parse(page Page) ([]pageLine, error) {
	parser := textparse.NewPromParser(page.Text, labels.NewSymbolTable(), false)
	if page.OpenMetrics {
		parser = textparse.NewOpenMetricsParser(page.Text, labels.NewSymbolTable())
	}
	lines := make([]pageLine, 0, len(g.previous))
	err := eachSeries(parser, func(name []byte, value float64) (err error) {
		if len(lines) == maxPageSeries {
			return ErrTooManySeries
		}
		l := pageLine{hash: maphash.Bytes(textSeed, name), value: value}
		if g.known[l.hash] == nil {
			l.labels, err = labelsOf(parser)
		}
		lines = append(lines, l)
		return err
	})
	return lines, err
}

// endsEarly reports whether a page has the first series of the previous one, and not its last.
func (g *Target) endsEarly(lines []pageLine) bool {
	same := func(l pageLine, hash uint64) bool { return l.hash == hash }
	return len(lines) < len(g.previous) && slices.EqualFunc(lines, g.previous[:len(lines)], same)
}

func eachSeries(parser textparse.Parser, visit func(name []byte, value float64) error) error {
	for {
		entry, err := parser.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil && entry == textparse.EntrySeries {
			name, _, value := parser.Series()
			err = visit(name, value)
		}
		if err != nil {
			return err
		}
	}
}

// labelsOf returns the labels of the series that a parser is at.
func labelsOf(parser textparse.Parser) (l labels.Labels, err error) {
	parser.Labels(&l)
	if name, twice := l.HasDuplicateLabelNames(); twice {
		return l, fmt.Errorf("the label %q is given twice", name)
	}
	return l, nil
}

func withTarget(own, target labels.Labels) labels.Labels {
	merged := labels.NewBuilder(own)
	target.Range(func(l labels.Label) {
		if value := own.Get(l.Name); value != "" {
			merged.Set(model.ExportedLabelPrefix+l.Name, value)
		}
		merged.Set(l.Name, l.Value)
	})
	return merged.Labels()
}
