# OpenTelemetry's HTTP conventions before they were stable.
name: otel_legacy
title: OpenTelemetry HTTP metrics, old conventions
priority: -1
web:
  route: [http.route]
  require: [http.method]
  request_labels: [http.method, http.status_code, http.scheme, http.flavor, net.host.name, net.host.port]
  foreign: ['target_info{telemetry.sdk.language!~"ruby|"}']
  total_time: {metrics: [http.server.duration_milliseconds, http.server.duration], unit: milliseconds}
  responses: {errors: 'http.status_code=~"5.."'}
advice:
  probe: >-
    OpenTelemetry cannot carry the probe's metrics. Add the probe (jitdash probe --install), give it a
    page of its own with JITDASH_PORT=9394 and JITDASH_BIND, and scrape that too or give its address to jitdash.
