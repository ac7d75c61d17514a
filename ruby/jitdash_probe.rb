# frozen_string_literal: true

# The jitdash probe (MIT licence) exports the times of requests and jobs, memory,
# JIT health and worker crashes. It publishes through prometheus_exporter or
# prometheus-client if the application has one, and otherwise at /metrics.
#
# Rails: run `jitdash probe --install` in the application's folder.
# Rack:  require this file in config.ru, and add `use JitdashProbe::Middleware`.
#
# JITDASH_TOKEN    the bearer token that the page asks for. Without one, there is
#                  no page on the application's port.
# JITDASH_PORT     a port of the page's own, which job processes need.
# JITDASH_BIND     that port's address, 127.0.0.1 by default.
# JITDASH_SPLIT    yjit or zjit, to turn that JIT on in half of the workers, or in
#                  a share: yjit:25%. The file tmp/jitdash-split.txt overrides it.
# JITDASH_DISABLE  1 to make the probe do nothing.

# Rails loads the file a second time if the server's config has required it.
if defined?(JitdashProbe::METRICS)
  JitdashProbe.install
  return
end

require_relative "jitdash_probe/metrics"
require_relative "jitdash_probe/settings"
require_relative "jitdash_probe/guard"
require_relative "jitdash_probe/install"
require_relative "jitdash_probe/attach"
require_relative "jitdash_probe/lifecycle"
require_relative "jitdash_probe/middleware"
require_relative "jitdash_probe/backtraces"
require_relative "jitdash_probe/rails_routes"
require_relative "jitdash_probe/jobs"
require_relative "jitdash_probe/active_job"
require_relative "jitdash_probe/solid_queue"
require_relative "jitdash_probe/queue_time"
require_relative "jitdash_probe/reporter"
require_relative "jitdash_probe/timings"
require_relative "jitdash_probe/names"
require_relative "jitdash_probe/readings"
require_relative "jitdash_probe/linux"
require_relative "jitdash_probe/host_memory"
require_relative "jitdash_probe/jit"
require_relative "jitdash_probe/culprit"
require_relative "jitdash_probe/canary"
require_relative "jitdash_probe/tracer_hooks"
require_relative "jitdash_probe/tracing"
require_relative "jitdash_probe/invalidations"
require_relative "jitdash_probe/share"
require_relative "jitdash_probe/split_source"
require_relative "jitdash_probe/split"
require_relative "jitdash_probe/split_status"
require_relative "jitdash_probe/switch"
require_relative "jitdash_probe/seat"
require_relative "jitdash_probe/retirement"
require_relative "jitdash_probe/forking_server"
require_relative "jitdash_probe/fuse"
require_relative "jitdash_probe/crash_reports"
require_relative "jitdash_probe/server"
require_relative "jitdash_probe/start_time"
require_relative "jitdash_probe/hooks"
require_relative "jitdash_probe/directory"
require_relative "jitdash_probe/roster"
require_relative "jitdash_probe/sinks"
require_relative "jitdash_probe/exporter_sink"
require_relative "jitdash_probe/client_sink"
require_relative "jitdash_probe/page"
require_relative "jitdash_probe/shared_page"
require_relative "jitdash_probe/access"
require_relative "jitdash_probe/endpoint"
require_relative "jitdash_probe/listener"

JitdashProbe.install
