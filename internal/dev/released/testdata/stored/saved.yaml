# Choices saved from jitdash's picker. Delete an entry to be asked again.
http://prometheus.invalid:9090:
  baseline: "{variant=\"yjit\"}"
  candidate: "{variant=\"interp\"}"
  filter: "{job=\"site\"}"
https://other.invalid/prometheus:
  deploy: auto
