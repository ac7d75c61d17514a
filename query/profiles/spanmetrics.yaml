# The OpenTelemetry Collector's span metrics. Sampled traces give sampled counts.
name: spanmetrics
title: OpenTelemetry span metrics
priority: -2
web:
  route: [span.name]
  request_labels: [span.kind, status.code, otel.status_code, http.method, http.status_code, http.response.status_code, http.route]
  match: span.kind="SPAN_KIND_SERVER"
  foreign: ['target_info{telemetry.sdk.language!~"ruby|"}']
  total_time: &duration
    metrics:
      - traces.span.metrics.duration_milliseconds
      - traces.span.metrics.duration_seconds
      - traces.span.metrics.duration
      - duration_milliseconds
      - duration_seconds
    unit: milliseconds
  responses: &responses
    errors: status.code="STATUS_CODE_ERROR"
    other_errors: [otel.status_code="ERROR"] # its name under a feature gate
    status: [http.response.status_code, http.status_code, status.code, otel.status_code]
jobs:
  route: [span.name]
  request_labels: [span.kind, status.code, otel.status_code]
  match: span.kind="SPAN_KIND_CONSUMER"
  foreign: ['target_info{telemetry.sdk.language!~"ruby|"}']
  total_time: *duration
  responses: *responses
advice:
  buckets: Set histogram.explicit.buckets in the connector, or use histogram.exponential.
  hosts: Add k8s.pod.name or host.name to the dimensions of the connector.
  probe: >-
    OpenTelemetry cannot carry the probe's metrics. Add the probe (jitdash probe --install), give it a
    page of its own with JITDASH_PORT=9394 and JITDASH_BIND, and scrape that too or give its address to jitdash.
