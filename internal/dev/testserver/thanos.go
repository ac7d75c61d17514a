package testserver

import (
	"net/http"
	"strings"
	"testing"
)

// ThanosStack is a real Thanos in front of a Prometheus 3 that accepts remote writes, late ones included.
type ThanosStack struct {
	Prometheus, Sidecar, Query *Server
	Frontend                   *Server // aligns ranges to their step, and caches replies

	queryGRPC string
}

// StartThanos starts a Thanos that holds the samples of some OpenMetrics files.
func StartThanos(t testing.TB, files ...string) *ThanosStack {
	t.Helper()
	// A sidecar demands external labels.
	const config = "global: {external_labels: {prometheus: main}}\nstorage: {tsdb: {out_of_order_time_window: 1d}}"
	s, sidecarGRPC := &ThanosStack{queryGRPC: freeAddress(t)}, freeAddress(t)
	s.Prometheus = startPrometheus(t, Prometheus3, importBlocks(t, Prometheus3, files), config, receiveFlag)
	s.Sidecar = startThanos(t, "sidecar", "--grpc-address="+sidecarGRPC, "--prometheus.url="+s.Prometheus.URL)
	s.Query = startThanos(t, "query", "--grpc-address="+s.queryGRPC, "--endpoint-strict="+sidecarGRPC)
	s.Query.awaitStores()
	s.Frontend = startThanos(t, "query-frontend", "--query-frontend.downstream-url="+s.Query.URL,
		"--query-range.response-cache-config={type: IN-MEMORY, config: {max_size: 64MB}}")
	return s
}

// Distributed starts another Query, which has the stack's own evaluate its queries.
func (s *ThanosStack) Distributed(t testing.TB) *Server {
	t.Helper()
	top := startThanos(t, "query", "--grpc-address="+freeAddress(t), "--endpoint="+s.queryGRPC,
		"--query.mode=distributed", "--query.promql-engine=thanos")
	top.awaitStores()
	return top
}

func startThanos(t testing.TB, component string, flags ...string) *Server {
	t.Helper()
	return start(t, []string{find(t, Tool("thanos", "thanos")), component}, "--http-address", "/-/ready", flags...)
}

// awaitStores waits until a Query has found what is below it.
func (s *Server) awaitStores() {
	s.t.Helper()
	s.await(func() bool {
		page, _ := s.call(http.MethodGet, "/api/v1/stores", nil)
		return strings.Contains(page, `"prometheus":"main"`)
	})
}
