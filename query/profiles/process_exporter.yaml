# ncabatoff/process-exporter. Each named group counts as one process.
name: process_exporter
title: process-exporter
priority: -11
join:
  - {instance: instance}
  - {instance: hostname}
  - {instance: host}
  - {node: node}
process:
  id: [groupname]
  master: groupname=~"(?i).*(master|monitor|mold).*"
  web: groupname=~"(?i).*(ruby|rails|puma|unicorn|pitchfork|passenger|falcon).*",groupname!~"(?i).*sidekiq.*"
  jobs: groupname=~"(?i).*sidekiq.*"
signals:
  pss: [{metric: namedprocess_namegroup_memory_bytes, match: 'memtype="proportionalResident"'}]
  rss: [{metric: namedprocess_namegroup_memory_bytes, match: 'memtype="resident"', per: namedprocess_namegroup_num_procs}]
  cpu: [{metric: namedprocess_namegroup_cpu_seconds_total}]
