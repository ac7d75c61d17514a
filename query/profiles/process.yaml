# What any target may export of itself: the standard process metrics, and JIT
# statistics named after their keys in Ruby, as promenade and home-made gauges are.
name: process
title: standard process metrics
priority: -1
process:
  id: [pid]
signals:
  up: [{metric: up}]
  pss: [{metric: process_proportional_memory_bytes}]
  rss: [{metric: process_resident_memory_bytes}]
  cpu: [{metric: process_cpu_seconds_total}]
  start_time: [{metric: process_start_time_seconds}]
  jit_enabled: [{metric: yjit_enabled}, {metric: ruby_zjit_enabled}, {metric: zjit_enabled}]
  jit_code: [{metric: ruby_yjit_code_region_size}, {metric: yjit_code_region_size}, {metric: ruby_zjit_code_region_bytes}]
  jit_metadata: [{metric: ruby_yjit_yjit_alloc_size}, {metric: ruby_yjit_alloc_size}, {metric: yjit_alloc_size}, {metric: ruby_zjit_zjit_alloc_bytes}]
  jit_compiled: [{metric: ruby_yjit_compiled_iseq_count}, {metric: yjit_compiled_iseq_count}, {metric: ruby_zjit_compiled_iseq_count}]
  jit_compile_time:
    - {metric: ruby_yjit_compile_time_ns, scale: 0.000000001}
    - {metric: yjit_compile_time_ns, scale: 0.000000001}
    - {metric: ruby_zjit_compile_time_ns, scale: 0.000000001}
  jit_failures: [{metric: ruby_yjit_compilation_failure}, {metric: yjit_compilation_failure}, {metric: ruby_zjit_failed_iseq_count}]
  jit_invalidations: [{metric: ruby_yjit_invalidation_count}, {metric: yjit_invalidation_count}]
  jit_resets: [{metric: ruby_yjit_invalidate_everything}, {metric: yjit_invalidate_everything}]
  jit_compiled_blocks: [{metric: ruby_yjit_compiled_block_count}, {metric: yjit_compiled_block_count}]
  jit_code_gcs: [{metric: ruby_yjit_code_gc_count}, {metric: yjit_code_gc_count}]
  jit_side_exits: [{metric: ruby_yjit_side_exit_count}, {metric: yjit_side_exit_count}, {metric: ruby_zjit_side_exit_count}]
  jit_ratio:
    - {metric: ruby_yjit_ratio_in_yjit, scale: 0.01}
    - {metric: yjit_ratio_in_yjit, scale: 0.01}
    - {metric: ruby_zjit_ratio_in_zjit, scale: 0.01}
