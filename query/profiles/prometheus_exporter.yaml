# prometheus_exporter 2.0 and later, in summary or histogram mode.
name: prometheus_exporter
title: prometheus_exporter
prefix: any
working: collector_working
web:
  route: [controller, action]
  request_labels: [status]
  total_time: {metrics: [http_request_duration_seconds]}
  ruby_time:
    minus: [http_request_sql_duration_seconds, http_request_redis_duration_seconds, http_request_memcache_duration_seconds]
  gc_time: {totals: [marking_time, sweeping_time], unit: milliseconds}
  queue_time: {metrics: [http_request_queue_duration_seconds]}
  # The status -1 is a hijacked socket, which is timed, or an exception that escaped, which is not.
  responses: {metric: http_requests_total, errors: 'status=~"5.."', untimed: 'status="-1"'}
  advice:
    ruby_time: "prometheus_exporter times SQL for the pg and mysql2 drivers only. $probe."
    queue_time: Have the load balancer set the X-Request-Start header.
jobs:
  route: [job_name]
  request_labels: [queue]
  setup: If this is an old prometheus_exporter, update it; those give job time as a plain counter.
  total_time: {metrics: [sidekiq_job_duration_seconds]}
  responses: {metric: sidekiq_jobs_total, failures: sidekiq_failed_jobs_total}
  advice:
    probe: >-
      Sidekiq processes that share a client overwrite each other's gauges. Add the probe (jitdash probe --install), give each
      process a page of its own with JITDASH_PORT and JITDASH_BIND, and scrape that too or give its address to jitdash.
process:
  id: [pid]
  master: type=~".*master.*"
  web: type!~"sidekiq.*|resque.*|delayed_job.*|good_job.*|shoryuken.*"
  jobs: type=~"sidekiq.*"
signals:
  rss: [{metric: rss}]
advice:
  gc_time: Use prometheus_exporter 2.3 on Ruby 3.3 or later, with PrometheusExporter::Instrumentation::Process.
  memory: $probe, or start PrometheusExporter::Instrumentation::Process in each worker.
  hosts: Give the client of each machine a hostname in its custom_labels.
  working: Its collector has received nothing, or timed out writing its page. See its log, and the address that the clients send to.
