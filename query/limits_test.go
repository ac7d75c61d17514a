package query

import (
	"math"
	"strings"
	"testing"

	"jitdash/internal/compare/fleet"
	"jitdash/model"
)

func TestALimitBoundsOnlyWhatItBelongsTo(t *testing.T) {
	const (
		used     = "\ngauge container_memory_working_set_bytes"
		use      = used + `{container="web"} 1e9` + used + `{container="proxy"} 5e7`
		limit    = "\ngauge container_spec_memory_limit_bytes"
		declared = "\n" + `gauge kube_pod_container_resource_limits{resource="memory",container=`
		pss      = "\ntarget " + usualTarget + "\ngauge process_proportional_memory_bytes 1e9"
		nomad    = "\ngauge nomad_client_allocs_memory_"
	)
	none := math.NaN()
	for name, c := range map[string]struct {
		metrics     string
		host, proxy float64 // their limits
	}{
		"only the sidecar has one": {use + limit + `{container="web"} 0` + limit + `{container="proxy"} 1e8`, none, 1e8},
		"only the application":     {use + limit + `{container="web"} 2e9` + limit + `{container="proxy"} 0`, none, none},
		"both":                     {use + limit + `{container="web"} 2e9` + limit + `{container="proxy"} 1e8`, 2.1e9, 1e8},
		"PSS, and a sidecar's":     {declared + `"proxy"} 1e8` + pss, none, 1e8},
		"PSS, and its own":         {declared + `"proxy"} 1e8` + declared + `"web"} 2e9` + pss, 2e9, 1e8},
		"Nomad's reservation":      {nomad + `usage{task="web"} 1e9` + nomad + `allocated{task="web"} 2e9`, 2e9, none},
		"Nomad's hard limit": {nomad + `usage{task="web"} 1e9` + nomad + `allocated{task="web"} 5e8` +
			nomad + `max_allocated{task="web"} 2e9` + nomad + `usage{task="log"} 1e7` + nomad + `allocated{task="log"} 1e8`,
			2.1e9, none},
	} {
		const pod = `,namespace="shop",pod="$host",alloc_id="$host"`
		store := named("interp", "yjit").Store(app(t, usualTarget+pod, `target job="kubelet"`+pod+c.metrics))
		poller := discover(t, store.Transport(), Options{})
		poll(t, poller, end)
		s := poller.Snapshots()[0]
		host, proxy := s.Candidate.Hosts["app-4:80"], none
		if container := host.Containers["proxy"]; container != nil {
			proxy = container.Limit.At(s.To - 1)
		}
		same := func(got, want float64) bool {
			return near(model.Number(got), want, 1e3) || math.IsNaN(got) && math.IsNaN(want)
		}
		if whole := host.Signals[fleet.MemoryLimit].At(s.To - 1); !same(whole, c.host) || !same(proxy, c.proxy) {
			t.Errorf("%s: the host's limit is %v, and the sidecar's %v", name, whole, proxy)
		}
	}
}

func TestAContainerNearItsOwnLimitIsSeen(t *testing.T) {
	const pod = `,namespace="shop",pod="$host"`
	for proxyLimit, want := range map[string]bool{"5.2e7": true, "1.3e8": false} {
		r := compare(t, named("interp", "yjit").Store(app(t, usualTarget+pod, `target job="kubelet"`+pod,
			`gauge container_memory_working_set_bytes{container="web"} 1e9`,
			`gauge container_memory_working_set_bytes{container="proxy"} 5e7`,
			`gauge container_spec_memory_limit_bytes{container="proxy"} `+proxyLimit)), Options{})
		warned := strings.Contains(notes(r), "of its memory limit")
		if warned != want || warned != strings.Contains(notes(r), "96% of its memory limit (container proxy)") {
			t.Errorf("a sidecar's limit of %s:\n%s", proxyLimit, notes(r))
		}
	}
}
