# prometheus_exporter before 2.0. Its process metrics and jobs are those of today.
name: prometheus_exporter_v1
title: prometheus_exporter before 2.0
prefix: any
priority: -1
web:
  route: [controller, action]
  request_labels: [status]
  total_time: {metrics: [http_duration_seconds]}
  ruby_time: {minus: [http_sql_duration_seconds, http_redis_duration_seconds]}
  queue_time: {metrics: [http_queue_duration_seconds]}
  # The status -1 is a hijacked socket, which is timed, or an exception that escaped, which is not.
  responses: {metric: http_requests_total, errors: 'status=~"5.."', untimed: 'status="-1"'}
