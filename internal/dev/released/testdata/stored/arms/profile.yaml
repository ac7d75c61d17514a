name: site
title: A made-up exporter
prefix: site_
proxy: false
web:
  route: [controller, action]
  caveat: These times are made up.
  advice: {queue_time: Turn on the queue timer.}
  total_time: {metrics: [request_seconds]}
  responses:
    metric: responses_total
    errors: status=~"5.."
    other_errors: ['outcome="raised"']
    untimed: status="-1"
    hijacked: "-1"
    route_errors: route_errors_total
    status: [status]
signals:
  rss: [{metric: rss_bytes, prefer: private_bytes}]
