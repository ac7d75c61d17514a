# frozen_string_literal: true

# The jitdash probe (MIT licence) exports the times of requests and jobs, memory,
# JIT health and worker crashes. It publishes through prometheus_exporter or
# prometheus-client if the application has one, and otherwise at /metrics.
#
# Rails: save this file as config/initializers/jitdash_probe.rb.
# Rack:  require it in config.ru, and add `use JitdashProbe::Middleware`.
#
# JITDASH_TOKEN  the bearer token that the page asks for. Without one, it answers
#                only requests that come straight from a private address.
# JITDASH_PORT   a port of the page's own, which job processes need.
# JITDASH_BIND   that port's address, 127.0.0.1 by default.
# JITDASH_SPLIT  yjit or zjit, to turn that JIT on in half of the workers.

# Rails loads the file a second time if the server's config has required it.
if defined?(JitdashProbe::METRICS)
  JitdashProbe.install
  return
end

require "socket"

require_relative "jitdash_probe/metrics"
require_relative "jitdash_probe/settings"
require_relative "jitdash_probe/guard"
require_relative "jitdash_probe/install"
require_relative "jitdash_probe/attach"
require_relative "jitdash_probe/lifecycle"
require_relative "jitdash_probe/middleware"
require_relative "jitdash_probe/jobs"
require_relative "jitdash_probe/queue_time"
require_relative "jitdash_probe/reporter"
require_relative "jitdash_probe/timings"
require_relative "jitdash_probe/readings"
require_relative "jitdash_probe/linux"
require_relative "jitdash_probe/jit"
require_relative "jitdash_probe/split"
require_relative "jitdash_probe/server"
require_relative "jitdash_probe/hooks"
require_relative "jitdash_probe/directory"
require_relative "jitdash_probe/roster"
require_relative "jitdash_probe/sinks"
require_relative "jitdash_probe/exporter_sink"
require_relative "jitdash_probe/client_sink"
require_relative "jitdash_probe/page"
require_relative "jitdash_probe/shared_page"
require_relative "jitdash_probe/endpoint"
require_relative "jitdash_probe/listener"

JitdashProbe.install
