package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"time"

	"github.com/prometheus/prometheus/tsdb/chunkenc"

	"jitdash/internal/dev/testserver"
)

// A server is a real Prometheus or VictoriaMetrics, with default limits.
type server struct {
	url     *url.URL
	process *exec.Cmd
	dir     string
}

// startServer starts a server that holds a dataset.
type startServer func(context.Context, dataset) (*server, error)

func (b *bench) prometheus(ctx context.Context, data dataset) (*server, error) {
	s, err := b.newServer()
	if err != nil {
		return nil, err
	}
	if err := data.writeBlock(ctx, s.dir); err != nil {
		return nil, fmt.Errorf("write the block: %w", err)
	}
	return s, s.start(ctx, "/-/ready", testserver.Tool("prometheus3", "prometheus"),
		"--config.file="+os.DevNull, "--storage.tsdb.path="+s.dir, "--web.listen-address="+s.url.Host)
}

func (b *bench) victoriaMetrics(ctx context.Context, data dataset) (*server, error) {
	s, err := b.newServer()
	if err != nil {
		return nil, err
	}
	storage := "-storageDataPath=" + filepath.Join(s.dir, "data")
	if err := s.start(ctx, "/health", "victoria-metrics", storage, "-httpListenAddr="+s.url.Host); err != nil {
		return nil, err
	}
	body, writer := io.Pipe()
	go func() { writer.CloseWithError(data.writeJSONLines(writer)) }()
	if _, err = s.call(ctx, http.MethodPost, "/api/v1/import", body); err == nil {
		_, err = s.call(ctx, http.MethodGet, "/internal/force_flush", nil)
	}
	if err == nil {
		err = s.awaitIdle()
	}
	if err != nil {
		s.close()
		return nil, fmt.Errorf("import into VictoriaMetrics: %w", err)
	}
	return s, nil
}

// writeJSONLines writes the dataset in VictoriaMetrics's import format.
func (d dataset) writeJSONLines(w io.Writer) error {
	buffer := bufio.NewWriterSize(w, mib)
	encoder := json.NewEncoder(buffer)
	var line struct {
		Metric     map[string]string `json:"metric"`
		Values     []float64         `json:"values"`
		Timestamps []int64           `json:"timestamps"`
	}
	var it chunkenc.Iterator
	for _, series := range d.series {
		line.Metric, line.Values, line.Timestamps = series.Labels().Map(), line.Values[:0], line.Timestamps[:0]
		for it = series.Iterator(it); it.Next() != chunkenc.ValNone; {
			ms, v := it.At()
			line.Values, line.Timestamps = append(line.Values, v), append(line.Timestamps, ms)
		}
		if err := encoder.Encode(line); err != nil {
			return err
		}
	}
	return buffer.Flush()
}

func (b *bench) newServer() (*server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	defer listener.Close()
	dir, err := os.MkdirTemp(b.dir, "server")
	return &server{url: &url.URL{Scheme: "http", Host: listener.Addr().String()}, dir: dir}, err
}

func (s *server) start(ctx context.Context, readyPath, program string, args ...string) error {
	log, err := os.Create(filepath.Join(s.dir, "log"))
	if err != nil {
		return err
	}
	defer log.Close()
	s.process = exec.CommandContext(ctx, program, args...)
	s.process.Stderr = log
	if err := s.process.Start(); err != nil {
		return fmt.Errorf("%w; .ci/install installs the servers", err)
	}
	for began := time.Now(); time.Since(began) < time.Minute && ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
		if _, err := s.call(ctx, http.MethodGet, readyPath, nil); err == nil {
			return nil
		}
	}
	text, _ := os.ReadFile(log.Name())
	s.close()
	return fmt.Errorf("%s did not become ready:\n%s", program, text)
}

// awaitIdle waits for the merging that follows an import, which is no part of any figure.
func (s *server) awaitIdle() error {
	var before usage
	for range 60 {
		now, err := s.usage()
		if err != nil || now.cpu-before.cpu < 100*time.Millisecond {
			return err
		}
		before = now
		time.Sleep(2 * time.Second)
	}
	return nil
}

func (s *server) call(ctx context.Context, method, path string, body io.Reader) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, s.url.String()+path, body)
	if err != nil {
		return nil, err
	}
	return send(request)
}

func send(request *http.Request) ([]byte, error) {
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode/100 != 2 {
		err = fmt.Errorf("%s: %s: %.300s", request.URL.Path, response.Status, text)
	}
	return text, err
}

var samplesReadLine = regexp.MustCompile(`(?m)^prometheus_engine_query_samples_read_total (\S+)$`)

// samplesRead returns Prometheus's own count of the samples that queries have read.
func (s *server) samplesRead(ctx context.Context) (float64, error) {
	page, err := s.call(ctx, http.MethodGet, "/metrics", nil)
	if err != nil {
		return 0, err
	}
	found := samplesReadLine.FindSubmatch(page)
	if found == nil {
		return 0, fmt.Errorf("this Prometheus does not count the samples that it reads: nothing matches %s", samplesReadLine)
	}
	return strconv.ParseFloat(string(found[1]), 64)
}

func (s *server) usage() (usage, error) { return usageOf(s.process.Process.Pid) }

func (s *server) close() {
	stop(s.process)
	os.RemoveAll(s.dir)
}
