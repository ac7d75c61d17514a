name: promenade
title: promenade
web:
  route: [controller_action]
  request_labels: [method, host, code]
  total_time: {metrics: [http_request_duration_seconds]}
  queue_time: {metrics: [http_request_queue_time_seconds]}
  responses: {metric: http_requests_total, errors: 'code=~"5.."'}
process:
  id: [pid]
signals:
  pss: [{metric: pitchfork_memory_usage_bytes, match: 'type="PSS"'}]
  rss: [{metric: pitchfork_memory_usage_bytes, match: 'type="RSS"'}]
advice:
  buckets: Set rack_latency_buckets in Promenade.configure.
  probe: >-
    promenade's client cannot carry the probe's metrics. Add the probe (jitdash probe --install), give it a
    page of its own with JITDASH_PORT=9394 and JITDASH_BIND, and scrape that too or give its address to jitdash.
