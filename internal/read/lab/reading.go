package lab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/model/textparse"

	"jitdash/internal/compare/race"
	"jitdash/internal/setting"
)

const scrapeTimeout = 10 * time.Second

// page returns the text of the probe's page.
func (h *Host) page(ctx context.Context) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, scrapeTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+h.metrics+"/metrics", nil)
	if err != nil {
		return nil, err
	}
	response, err := h.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("GET /metrics: %s", response.Status)
	}
	return io.ReadAll(response.Body)
}

// Read asks the host's probe for its figures.
func (h *Host) Read(ctx context.Context) (race.Reading, error) {
	page, err := h.page(ctx)
	if err != nil {
		return race.Reading{}, err
	}
	return readingOf(page)
}

// unnamed matches the routes under which the probe pools requests.
var unnamed = regexp.MustCompile(`^other(-\d+)?$`)

func readingOf(page []byte) (r race.Reading, err error) {
	sums, highest := figures{}, figures{}
	var series labels.Labels
	for parser := textparse.NewPromParser(page, labels.NewSymbolTable(), false); ; {
		entry, err := parser.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return r, err
		} else if entry != textparse.EntrySeries {
			continue
		}
		_, _, value := parser.Series()
		parser.Labels(&series)
		name, role := strings.TrimPrefix(series.Get("__name__"), "jitdash_"), series.Get("role")
		switch {
		case name == "process_pss_bytes": // of masters and job workers too
		case role != "" && role != "worker":
			continue
		case name == "info":
			r.JIT, r.Ruby = series.Get("jit"), setting.Version(series.Get("ruby_version"))
		case name == "request_cpu_seconds_count" && !unnamed.MatchString(series.Get("route")):
			r.Routes++
		}
		sums[name] += value
		highest[name] = max(highest[name], value)
	}
	r.Requests, r.Crashes = sums["request_cpu_seconds_count"], sums["worker_deaths_total"]
	r.Seconds = [2]float64{sums["request_cpu_seconds_sum"], sums["request_duration_seconds_sum"]}
	r.Memory, r.AllMemory = highest.get("process_rss_bytes"), sums.get("process_pss_bytes")
	r.Code, r.Metadata = highest.get("jit_code_bytes"), highest.get("jit_metadata_bytes")
	r.Compiled = cmp.Or(sums["jit_compiled_iseqs"], sums.get("jit_code_bytes")) // Ruby 3.2 has only the second
	r.CompileSeconds = highest.get("jit_compile_seconds")
	r.FreeMemory = sums.get("host_memory_limit_bytes") - sums.get("host_memory_used_bytes")
	return r, nil
}

// figures are by the name of their metric.
type figures map[string]float64

func (f figures) get(name string) float64 {
	if value, ok := f[name]; ok {
		return value
	}
	return math.NaN()
}
