# discourse-prometheus. Only five routes are timed; the rest share other#other.
name: discourse
title: discourse-prometheus
prefix: discourse_
priority: 5 # its summaries have the names of prometheus_exporter before 2.0
web:
  route: [controller, action]
  request_labels: [success, content_type, logged_in, cache]
  total_time: {metrics: [http_duration_seconds, http_requests_duration_seconds]}
  ruby_time: {metrics: [http_application_duration_seconds, http_requests_application_duration_seconds]}
  gc_time: {metrics: [http_gc_duration_seconds, http_requests_gc_duration_seconds]}
  queue_time: {metrics: [http_queue_duration_seconds, http_requests_queue_duration_seconds]}
  # The success label is false for redirects too, so errors come from this counter.
  responses:
    metric: http_requests
    errors: status=~"5.."
    other_errors: ['status="-1",type!="background"'] # the message bus hijacks its sockets, in the background
    status: [status, success]
process:
  id: [pid]
  web: type="web"
  jobs: type="sidekiq"
signals:
  rss: [{metric: rss}]
  cpu: [{metric: process_cpu_seconds_total}]
  jit_enabled: [{metric: yjit_enabled}]
  jit_code: [{metric: yjit_code_region_size_bytes}]
  jit_metadata: [{metric: yjit_alloc_size_bytes}]
  jit_failures: [{metric: yjit_compilation_failure_total}]
advice:
  gc_time: Turn on the site setting instrument_gc_stat_per_request.
  cpu_per_request: Update discourse-prometheus; it exports CPU time since April 2025.
  probe: >-
    Discourse's collector cannot carry the probe's metrics. Add the probe (jitdash probe --install), give it a
    page of its own with JITDASH_PORT=9394 and JITDASH_BIND, and scrape that too or give its address to jitdash.
