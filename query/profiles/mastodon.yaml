# Mastodon embeds prometheus_exporter, and is known by its controllers. Its process
# metrics and jobs are that profile's.
name: mastodon
title: Mastodon
prefix: any
priority: 1
web:
  route: [controller, action]
  request_labels: [status]
  recognise: controller=~"activitypub/inboxes|api/v1/timelines/.+"
  setup: If this is Mastodon, it times requests only with MASTODON_PROMETHEUS_EXPORTER_WEB_DETAILED_METRICS=true.
  total_time: {metrics: [http_request_duration_seconds]}
  ruby_time:
    minus: [http_request_sql_duration_seconds, http_request_redis_duration_seconds, http_request_memcache_duration_seconds]
  gc_time: {totals: [marking_time, sweeping_time], unit: milliseconds}
  queue_time: {metrics: [http_request_queue_duration_seconds]}
  # The status -1 is a hijacked socket, which is timed, or an exception that escaped, which is not.
  responses: {metric: http_requests_total, errors: 'status=~"5.."', untimed: 'status="-1"'}
process:
  web: type="puma"
advice:
  queue_time: Have the reverse proxy set the X-Request-Start header.
