source: http://prometheus.invalid:9090
http_config_file: auth.yaml
headers: ["X-Scope-OrgID: site"]
profile: profile.yaml
until: 2026-12-25T12:00:00Z
refresh: 30s
timeout: 1m
theme: light
ascii: true

experiments:
  site:
    baseline: variant="interp"
    candidate: variant="yjit"
    filter: job="site"
    split: region
    since: 30m
    warmup: 5m
    step: 2m
    workload: web
    max_memory_increase: 20%
    max_crashes: 2
    host_spread: 1.5%
    measures:
      - name: cache_hits
        query: sum by (region) (rate(site_cache_hits_total{$group}[2m]))
        unit: per_second
        better: higher
  upgrade:
    deploy: auto
