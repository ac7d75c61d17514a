# kamal-proxy, run with --metrics-port. It times each request as a whole, and knows no routes.
name: kamal_proxy
title: kamal-proxy
prefix: kamal_proxy_
priority: -4
proxy: true
web:
  request_labels: [method, status]
  # A WebSocket is timed until it closes, and a request for an unknown host has no service.
  match: status!="101",service!=""
  caveat: >-
    kamal-proxy knows no routes, so the groups need a like mix of requests, and it cannot see the application restart.
    It counts a load balancer's health checks, unless it is deployed with --exclude-metrics-path /up.
  total_time: {metrics: [http_request_duration_seconds]}
  responses: {errors: 'status=~"5.."'}
advice:
  probe: >-
    kamal-proxy cannot carry the probe's metrics. Add the probe (jitdash probe --install), give it a
    page of its own with JITDASH_PORT=9394 and JITDASH_BIND, and scrape that too or give its address to jitdash.
