# The span metrics of Tempo's generator.
name: tempo
title: Tempo span metrics
priority: -3
web:
  route: [span_name]
  request_labels: [span_kind, status_code, status_message, http_response_status_code, http_status_code]
  match: span_kind="SPAN_KIND_SERVER"
  foreign: ['traces_target_info{telemetry_sdk_language!~"ruby|"}']
  total_time: {metrics: [traces_spanmetrics_latency], unit: seconds}
  responses: {errors: 'status_code="STATUS_CODE_ERROR"', status: [http_response_status_code, http_status_code, status_code]}
advice:
  hosts: Add k8s.pod.name or host.name to the dimensions of the span_metrics processor.
  probe: >-
    OpenTelemetry cannot carry the probe's metrics. Add the probe (jitdash probe --install), give it a
    page of its own with JITDASH_PORT=9394 and JITDASH_BIND, and scrape that too or give its address to jitdash.
