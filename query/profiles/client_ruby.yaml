# The Rack middleware of prometheus-client. Its metrics_prefix replaces "http_server_".
name: client_ruby
title: prometheus-client's Rack middleware
prefix: any
priority: -2
web:
  route: [path]
  request_labels: [method, code]
  match: method=~"[a-z]+" # it writes the method in lower case
  foreign: [go_goroutines, nodejs_version_info, python_info, jvm_memory_used_bytes]
  total_time: {metrics: [request_duration_seconds]}
  responses: {metric: requests_total, errors: 'code=~"5.."', failures: exceptions_total}
