source: http://prometheus.invalid:9090
profile: profile.yaml
until: 2026-12-31T02:35:00Z
mouse: true
core_price: $30
gib_price: $4

experiments:
  arms:
    baseline: variant="interp"
    baseline_name: interpreter
    arms: variant
    design: groups
    ignore_route: ["users#*"]
    max_memory_increase: 50MiB
    require: errors,memory
  switch:
    candidate: variant="yjit"
    candidate_name: YJIT
    switched: 20m
  pages:
    targets: targets.json
    scrape_interval: 1s
    step: 2s
    until: now
    profile: probe
    record: scraped.om.gz
