# yabeda-rails and yabeda-sidekiq. Request times cover the controller, not the middleware.
name: yabeda
title: Yabeda
web:
  route: [controller, action]
  request_labels: [status, format, method]
  total_time: {metrics: [rails_request_duration_seconds]}
  ruby_time: {minus: [rails_db_runtime_seconds]}
  queue_time: {metrics: [rack_queue_duration_seconds]}
  responses: {metric: rails_requests_total, errors: 'status=~"5.."'}
  advice:
    queue_time: Add the yabeda-rack-queue gem.
    buckets: Set buckets in yabeda-rails's configuration.
jobs:
  route: [worker]
  request_labels: [queue]
  total_time: {metrics: [sidekiq_job_runtime_seconds]}
  queue_time: {metrics: [sidekiq_job_latency_seconds]}
  responses: {metric: sidekiq_jobs_executed_total, failures: sidekiq_jobs_failed_total}
  advice:
    probe: >-
      Sidekiq processes that share a client overwrite each other's gauges. Add the probe (jitdash probe --install), give each
      process a page of its own with JITDASH_PORT and JITDASH_BIND, and scrape that too or give its address to jitdash.
