# frozen_string_literal: true

module JitdashProbe
  # The fiber-local key of the request or job under way. What runs inside it is not timed again.
  WORK = :jitdash_probe_work

  # Middleware times each request, and serves the page.
  # A request's time ends when the application returns its response, before the body is sent. Its CPU time includes
  # GC, compiling and C extensions. Under a server such as Falcon, it includes the thread's other fibers too.
  class Middleware
    # How health checkers and scrapers name themselves. Such cheap requests would dilute the change, so are not timed.
    MONITORS = ["kube-probe/", "ELB-HealthChecker/", "GoogleHC/", "Consul Health Check", "Envoy/HC",
                "Amazon-Route53-Health-Check-Service", "Prometheus/", "jitdash"].freeze

    # A disabled probe leaves the application as it is.
    # @rbs (untyped app) -> untyped
    def self.new(app) = JitdashProbe.disabled? ? app : super

    # @rbs (untyped app) -> void
    def initialize(app)
      @app = app
      @endpoint = Endpoint.new(app)
      JitdashProbe.guard { Hooks.application_built }
    end

    # @rbs (env env) -> response
    def call(env)
      reporter = JitdashProbe.guard { JitdashProbe.reporter } unless Thread.current[WORK]
      reporter ? handle(env, reporter) : @app.call(env)
    end

    private

    # @rbs (env env, Reporter reporter) -> response
    def handle(env, reporter)
      Thread.current[WORK] = :request
      return @endpoint.call(env, reporter) if JitdashProbe.guard { reporter.page? && @endpoint.asked?(env) }

      JitdashProbe.guard { health_check?(env) } ? @app.call(env) : measure(env, reporter)
    ensure
      Thread.current[WORK] = nil
      JitdashProbe.guard { ForkingServer.end_connection(env) } if ForkingServer.closing?
    end

    # @rbs (env env) -> bool?
    def health_check?(env)
      JitdashProbe.ignored.include?(env["PATH_INFO"]) || env["HTTP_USER_AGENT"]&.start_with?(*MONITORS)
    end

    # The CPU clock is read outside the wall clock: it takes a system call, in which a busy kernel may switch tasks.
    # @rbs (env env, Reporter reporter) -> response
    def measure(env, reporter)
      path = env["PATH_INFO"]
      queued = JitdashProbe.guard { QueueTime.of_request(env) }
      cpu = Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID)
      wall = Process.clock_gettime(Process::CLOCK_MONOTONIC)
      response = @app.call(env)
    ensure
      JitdashProbe.guard do
        wall = Process.clock_gettime(Process::CLOCK_MONOTONIC) - wall
        cpu = Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID) - cpu
        route = route(env)
        reporter.record(route, response ? response[0].to_i : 500, wall, cpu, queued) unless scrape?(path, route)
      end
    end

    # A request for the page's path that no route took is a scrape, of a client gem's page or without the token.
    # @rbs (String? path, String? route) -> bool
    def scrape?(path, route) = route.nil? && !path.nil? && path == JitdashProbe.path

    # The path is never used: visitors choose it, and it may hold personal data.
    # @rbs (env env) -> String?
    def route(env)
      env["jitdash.route"] || env["sinatra.route"] ||
        RailsRoutes.name_of(env["action_dispatch.request.path_parameters"])
    end
  end
end
