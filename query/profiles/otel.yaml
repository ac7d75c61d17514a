# OpenTelemetry's stable HTTP conventions. Dotted names also match with underscores.
name: otel
title: OpenTelemetry HTTP metrics
web:
  route: [http.route]
  require: [http.request.method]
  request_labels: [http.request.method, http.response.status_code, error.type, url.scheme, network.protocol.name, network.protocol.version, server.address, server.port]
  foreign: ['target_info{telemetry.sdk.language!~"ruby|"}']
  total_time: {metrics: [http.server.request.duration_seconds, http.server.request.duration], unit: seconds}
  responses: {errors: 'http.response.status_code=~"5.."'}
signals:
  ruby_version: [{metric: target_info, label: process.runtime.version}]
info: [target_info]
advice:
  buckets: Set the boundaries in a view, or switch to exponential histograms.
  probe: >-
    OpenTelemetry cannot carry the probe's metrics. Add the probe (jitdash probe --install), give it a
    page of its own with JITDASH_PORT=9394 and JITDASH_BIND, and scrape that too or give its address to jitdash.
