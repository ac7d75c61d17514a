# GitLab times successful requests only, so errors come from its request counter.
name: gitlab
title: GitLab
web:
  route: [controller, action]
  request_labels: [feature_category, endpoint_id]
  require: [action]
  match: controller!="" # a request that reaches none has empty labels, and its status is still counted
  total_time: {metrics: [gitlab_transaction_duration_seconds]}
  ruby_time: {minus: [gitlab_sql_duration_seconds]}
  gc_time: {totals: [ruby_gc_duration_seconds_sum]}
  queue_time: {metrics: [gitlab_rails_queue_duration_seconds]}
  responses: {metric: http_requests_total, errors: 'status=~"5..|undefined"'}
process:
  id: [pid]
  master: pid=~".*_master"
  web: pid!~"sidekiq.*"
  jobs: pid=~"sidekiq.*"
signals:
  pss: [{metric: ruby_process_proportional_memory_bytes}]
  rss: [{metric: ruby_process_resident_memory_bytes}]
  cpu: [{metric: ruby_process_cpu_seconds_total}]
  start_time: [{metric: ruby_process_start_time_seconds}]
  jit_enabled: [{metric: ruby_yjit_enabled}]
  jit_code: [{metric: ruby_yjit_code_region_size_bytes}]
  jit_metadata: [{metric: ruby_yjit_alloc_size_bytes}]
  jit_compile_time: [{metric: ruby_yjit_compile_time_seconds}]
  jit_ratio: [{metric: ruby_yjit_hit_ratio, scale: 0.01}]
advice:
  probe: >-
    GitLab's client cannot carry the probe's metrics. Add the probe (jitdash probe --install), give it a
    page of its own with JITDASH_PORT=9394 and JITDASH_BIND, and scrape that too or give its address to jitdash.
