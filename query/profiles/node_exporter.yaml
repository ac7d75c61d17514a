# Whole-machine figures, for machines that run one host of the application.
name: node_exporter
title: node_exporter
priority: -12
fallback: true
join:
  - {instance: instance}
  - {instance: hostname}
  - {instance: host}
parts: [cpu, mode]
signals:
  host_memory: [{metric: node_memory_MemTotal_bytes, minus: node_memory_MemAvailable_bytes, kind: whole machine}]
  memory_limit: [{metric: node_memory_MemTotal_bytes}]
  host_cpu: [{metric: node_cpu_seconds_total, match: 'mode!~"idle|iowait|steal"', kind: whole machine}]
