package source

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/klauspost/compress/s2"
	"github.com/prometheus/prometheus/model/labels"

	"jitdash/internal/read/embedded"
	"jitdash/internal/read/promapi"
)

// A page is a target that is being scraped.
type page struct {
	*promapi.Page
	address string
	labels  labels.Labels
	series  *embedded.Target

	failure  *promapi.Error // of the last scrape
	answered bool           // ever

	// These describe the last page that was stored.
	endedInNewline, hasProbe bool
}

func (p *page) name() string { return p.Host + p.Path }

// scrape fetches the page and stores it. While it arrives it is held compressed, so that all pages can be read at
// once in little memory. Only then does it wait for a turn to be parsed, so no page waits for another's server.
func (p *page) scrape(ctx context.Context, at time.Time, turns chan struct{}) *promapi.Error {
	const blockSize = 16 << 10
	var packed bytes.Buffer
	packer := s2.NewWriter(&packed, s2.WriterConcurrency(1), s2.WriterBlockSize(blockSize))
	info, failure := p.Get(ctx, packer)
	if failure != nil {
		return failure
	}
	turns <- struct{}{}
	defer func() { <-turns }()
	text := make([]byte, info.Size, info.Size+1) // the parser appends a newline
	err := packer.Close()
	if err == nil {
		_, err = io.ReadFull(s2.NewReader(&packed, s2.ReaderMaxBlockSize(blockSize)), text)
	}
	if err != nil {
		return &promapi.Error{Summary: err.Error()}
	}
	return p.store(text, info, at)
}

// store never passes on the parser's own errors: they quote the page, which may repeat a credential.
func (p *page) store(text []byte, info promapi.PageInfo, at time.Time) *promapi.Error {
	notMetrics := func(summary string) *promapi.Error {
		return &promapi.Error{Summary: summary, Advice: p.TokenAdvice}
	}
	endsInNewline := bytes.HasSuffix(text, []byte("\n"))
	switch {
	case strings.HasPrefix(http.DetectContentType(text), "text/html"):
		return notMetrics("not metrics, but an HTML page")
	case json.Valid(text):
		return notMetrics("not metrics, but JSON")
	// Some exporters leave out the last newline. That is safe only if something else shows where the page ends.
	case !endsInNewline && !info.HasLength && (p.endedInNewline || info.EndsByClose && bytes.Contains(text, []byte("\n"))):
		return &promapi.Error{Summary: "the page was cut off: it has no Content-Length, and its last line has no newline"}
	}
	series, err := p.series.Scrape(embedded.Page{
		Text: text, OpenMetrics: strings.Contains(info.ContentType, "openmetrics"), MayBeCut: !info.HasLength,
	}, at)
	switch {
	case errors.Is(err, embedded.ErrTooManySeries), errors.Is(err, embedded.ErrCutOff):
		return &promapi.Error{Summary: err.Error()}
	case err != nil:
		return notMetrics("not metrics in Prometheus's text format")
	case series == 0:
		return notMetrics("there are no metrics on the page")
	}
	p.endedInNewline, p.hasProbe = endsInNewline, bytes.Contains(text, []byte("jitdash_"))
	return nil
}
