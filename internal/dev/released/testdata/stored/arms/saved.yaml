# Choices saved from jitdash's picker. Delete an entry to be asked again.
http://prometheus.invalid:9090:
  baseline: variant="interp"
  arms: variant
