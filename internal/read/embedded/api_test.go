package embedded

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
)

func sampleStore() *Store {
	store := New()
	for i := range int64(5) {
		store.Append(metric("hits_total", "host", "a"), i*15_000, float64(i*30))
	}
	store.Append(metric("hits_total", "host", `"b"`), 900_500, 1e-9)
	store.Append(metric("a.b", "c.d", "e"), 0, 1)
	return store
}

func TestAPI(t *testing.T) {
	store := sampleStore()
	server := httptest.NewServer(store)
	defer server.Close()
	inProcess := &http.Client{Transport: store.Transport()}

	for _, c := range []struct {
		call, form string
		status     int
		want       string
	}{
		{"query", "query=hits_total&time=60", 200,
			`{"status":"success","data":{"resultType":"vector",` +
				`"result":[{"metric":{"__name__":"hits_total","host":"a"},"value":[60,"120"]}]}}`},
		{"query", "query=hits_total[1m]&time=901", 200,
			`"resultType":"matrix","result":[{"metric":{"__name__":"hits_total","host":"\"b\""},"values":[[900.500,"1e-09"]]}]`},
		{"query", "query=1/0&time=1", 200, `"resultType":"scalar","result":[1,"+Inf"]`},
		{"query", "query=absent_name", 200, `"result":[]`},
		{"query", "query=count_over_time(vector(1)[5m:])&time=600", 200, `[600,"5"]`},
		{"query", "query=quantile(2,hits_total)&time=60", 200, `"warnings":["PromQL warning: quantile`},
		{"query_range", "query=rate(hits_total[30s])&start=30&end=60&step=30", 200, `"values":[[30,"2"],[60,"2"]]`},
		{"label/__name__/values", "start=0&end=1000", 200, `"data":["a.b","hits_total"]`},
		{"label/__name__/values", "start=10&end=1000", 200, `"data":["hits_total"]`},
		{"label/__name__/values", "start=1000&end=2000", 200, `"data":[]`},
		{"status/buildinfo", "", 200, `"version":"3.`},

		{"query", "query=rate(", 400, `"errorType":"bad_data"`},
		{"query", "query=1&time=noon", 400, `invalid parameter \"time\"`},
		{"query_range", "query=1&start=2&end=1&step=1", 400, "before start"},
		{"query_range", "query=1&start=0&end=1&step=0", 400, "must be positive"},
		{"query_range", "query=1&start=0&end=11001&step=1", 400, "11,000 points"},
		{"label/__name__/values", "start=noon&end=1", 400, `invalid parameter \"start\"`},
		{"query", `query={__name__=~".%2B"} * on() vector(1)&time=0`, 422, `"errorType":"execution"`},
		{"targets", "", 404, `"status":"error"`},
	} {
		t.Run(c.call+"?"+c.form, func(t *testing.T) {
			form, err := url.ParseQuery(c.form)
			if err != nil {
				t.Fatal(err)
			}
			check := func(response *http.Response, err error) {
				if err != nil {
					t.Fatal(err)
				}
				defer response.Body.Close()
				body, _ := io.ReadAll(response.Body)
				if response.StatusCode != c.status || !strings.Contains(string(body), c.want) {
					t.Errorf("got %s %s\nwant %d with %s", response.Status, body, c.status, c.want)
				}
			}
			address := server.URL + "/api/v1/" + c.call
			check(server.Client().Get(address + "?" + form.Encode())) //nolint:bodyclose // check closes it
			check(inProcess.PostForm(address, form))                  //nolint:bodyclose // check closes it
		})
	}
}

func TestTransportHonoursCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	request := httptest.NewRequestWithContext(ctx, http.MethodGet, "/api/v1/query?query=1", nil)
	_, err := sampleStore().Transport().RoundTrip(request) //nolint:bodyclose // there is no response
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the cancellation", err)
	}
}
