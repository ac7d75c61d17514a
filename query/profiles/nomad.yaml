# Nomad's allocation metrics, which need publish_allocation_metrics and prometheus_metrics.
name: nomad
title: Nomad
priority: -10
join:
  - {alloc_id: alloc_id}
  - {alloc_id: nomad_alloc_id}
  - {host: host, task_group: task_group}
  - {instance: instance, task_group: task_group}
parts: [alloc_id, task]
signals:
  # Usage includes the file cache. RSS does not, but cgroup v2 has none before Nomad 1.10.1.
  host_memory:
    - {metric: nomad_client_allocs_memory_rss, kind: container}
    - {metric: nomad_client_allocs_memory_usage, kind: container}
  # With memory_max, a task may use more than it reserved.
  memory_limit: [{metric: nomad_client_allocs_memory_allocated, prefer: nomad_client_allocs_memory_max_allocated}]
  host_cpu: [{metric: nomad_client_allocs_cpu_total_percent, rate: true, scale: 0.01, kind: container}]
  # These counters appear at 1 and expire after a minute, so increase() misses them.
  restarts: [{metric: nomad_client_allocs_restart, witness: nomad_client_allocs_memory_allocated}]
  crashes: [{metric: nomad_client_allocs_oom_killed, cause: OOM kill, witness: nomad_client_allocs_memory_allocated}]
