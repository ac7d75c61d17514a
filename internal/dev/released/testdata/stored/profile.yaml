name: site
title: A made-up exporter
prefix: site_
priority: 5
web:
  route: [controller, action]
  request_labels: [status]
  host: [instance]
  require: [controller]
  match: controller!="health"
  recognise: action="show"
  foreign: [jvm_info]
  setup: Turn on the request timer.
  total_time: {metrics: [request_time], unit: milliseconds, method: wall time}
  ruby_time: {minus: [io_seconds]}
  gc_time: {totals: [gc_seconds_total]}
  queue_time: {metrics: [queue_seconds]}
  responses: {metric: responses_total, match: 'status!="101"', errors: 'status=~"5.."', failures: exceptions_total}
jobs:
  route: [worker]
  total_time: {metrics: [job_seconds]}
process: {id: [pid], master: 'role="master"', web: 'role!="jobs"', jobs: 'role="jobs"'}
join: []
parts: [container]
fallback: false
info: [build_info]
advice: {gc_time: Turn on the GC collector.}
signals:
  pss: [{metric: pss_kilobytes, scale: 1024, kind: PSS}]
  rss: [{metric: rss_bytes, match: 'kind="resident"'}]
  cpu: [{metric: cpu_cores, rate: true}]
  start_time: [{metric: start_seconds}]
  generation: [{metric: generation}]
  ruby_version: [{metric: build_info, label: ruby}]
  jit_name: [{metric: build_info, label: jit}]
  jit_enabled: [{metric: jit_enabled}]
  jit_code: [{metric: jit_code_bytes}]
  jit_metadata: [{metric: jit_metadata_bytes}]
  jit_limit: [{metric: jit_limit_bytes}]
  jit_code_limit: [{metric: jit_code_limit_bytes}]
  jit_compiled: [{metric: jit_compiled}]
  jit_compile_time: [{metric: jit_compile_seconds}]
  jit_failures: [{metric: jit_failures}]
  jit_invalidations: [{metric: jit_invalidations}]
  jit_code_gcs: [{metric: jit_code_gcs}]
  jit_side_exits: [{metric: jit_side_exits}]
  jit_ratio: [{metric: jit_instructions, per: instructions}]
  host_memory: [{metric: host_total_bytes, minus: host_free_bytes}]
  memory_limit: [{metric: host_total_bytes}]
  host_cpu: [{metric: host_cpu_seconds_total}]
  up: [{metric: up}]
  restarts: [{metric: restarts_total}]
  crashes: [{metric: kills_total, cause: OOM, when: out_of_memory == 1, witness: uptime_seconds}]
