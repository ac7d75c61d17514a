# The probe that `jitdash probe` prints. prometheus_exporter may add a prefix.
name: probe
title: jitdash probe
prefix: any
priority: 10 # its buckets are finer than those of the exporter beside it
web:
  route: [route]
  request_labels: [worker]
  total_time: {metrics: [jitdash_request_duration_seconds]}
  ruby_time: {metrics: [jitdash_request_cpu_seconds], method: thread CPU time, cpu: true}
  gc_time: {totals: [jitdash_gc_seconds_total], unit: seconds}
  queue_time: {metrics: [jitdash_request_queue_seconds]}
  responses: {metric: jitdash_requests_total, errors: 'status="5xx"', route_errors: jitdash_request_errors_total}
jobs:
  route: [job_class]
  request_labels: [worker]
  total_time: {metrics: [jitdash_job_duration_seconds]}
  ruby_time: {metrics: [jitdash_job_cpu_seconds], method: thread CPU time, cpu: true}
  gc_time: {totals: [jitdash_gc_seconds_total], unit: seconds}
  queue_time: {metrics: [jitdash_job_queue_seconds]}
  responses: {metric: jitdash_jobs_total, errors: 'status="failed"', route_errors: jitdash_job_errors_total}
process:
  id: [worker]
  master: role=~"master|mold|supervisor"
  web: role!~"job|supervisor"
  jobs: role!~"worker|master|mold"
signals:
  pss: [{metric: jitdash_process_pss_bytes}]
  rss: [{metric: jitdash_process_rss_bytes}]
  machine_memory: [{metric: jitdash_host_memory_used_bytes}]
  machine_limit: [{metric: jitdash_host_memory_limit_bytes}]
  cpu: [{metric: jitdash_process_cpu_seconds_total}]
  start_time: [{metric: jitdash_process_start_time_seconds}]
  generation: [{metric: jitdash_refork_generation}]
  ruby_version: [{metric: jitdash_info, label: ruby_version}]
  jit_name: [{metric: jitdash_info, label: jit}]
  split_setting: [{metric: jitdash_split_info, label: setting}]
  split_problem: [{metric: jitdash_split_problem, label: problem}]
  switched: [{metric: jitdash_split_switched}]
  fuse: [{metric: jitdash_fuse_blown_time_seconds, label: location}]
  jit_enabled: [{metric: jitdash_jit_enabled}]
  jit_code: [{metric: jitdash_jit_code_bytes}]
  jit_metadata: [{metric: jitdash_jit_metadata_bytes}]
  jit_limit: [{metric: jitdash_jit_limit_bytes}]
  jit_code_limit: [{metric: jitdash_jit_code_limit_bytes}]
  jit_cap_expected: [{metric: jitdash_jit_cap_expected}]
  jit_compiled: [{metric: jitdash_jit_compiled_iseqs}]
  jit_compile_time: [{metric: jitdash_jit_compile_seconds}]
  jit_failures: [{metric: jitdash_jit_compile_failures}]
  jit_invalidations: [{metric: jitdash_jit_invalidations}]
  jit_code_gcs: [{metric: jitdash_jit_code_gcs}]
  jit_side_exits: [{metric: jitdash_jit_side_exits}]
  jit_ratio: [{metric: jitdash_jit_ratio}]
  jit_traced: [{metric: jitdash_jit_traced}]
  jit_traced_by: [{metric: jitdash_jit_traced_by, label: culprit}]
  jit_resets: [{metric: jitdash_jit_resets}]
  jit_compiled_blocks: [{metric: jitdash_jit_compiled_blocks}]
  jit_constant_invalidations: [{metric: jitdash_jit_constant_invalidations}]
  jit_invalidated_by: [{metric: jitdash_jit_invalidated_by, label: culprit}]
  crashes:
    - {metric: jitdash_worker_deaths_total, match: 'signal=~"SEGV|ABRT|BUS|ILL|FPE|KILL|unknown"', label: signal}
advice:
  queue_time: Have the reverse proxy set the X-Request-Start header.
