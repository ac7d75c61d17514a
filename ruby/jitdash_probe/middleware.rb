# frozen_string_literal: true

module JitdashProbe
  # The fiber-local key of the request or job under way. What runs inside it is not timed again.
  WORK = :jitdash_probe_work

  # Middleware times each request, and serves the page.
  class Middleware
    # How health checkers and scrapers name themselves.
    MONITORS = ["kube-probe/", "ELB-HealthChecker/", "GoogleHC/", "Consul Health Check", "Envoy/HC",
                "Amazon-Route53-Health-Check-Service", "Prometheus/"].freeze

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
      return @endpoint.call(env, reporter) if JitdashProbe.path && env["PATH_INFO"] == JitdashProbe.path

      JitdashProbe.guard { health_check?(env) } ? @app.call(env) : measure(env, reporter)
    ensure
      Thread.current[WORK] = nil
    end

    # @rbs (env env) -> bool?
    def health_check?(env)
      JitdashProbe.ignored.include?(env["PATH_INFO"]) || env["HTTP_USER_AGENT"]&.start_with?(*MONITORS)
    end

    # The CPU clock is read outside the wall clock: it takes a system call, in which a busy kernel may switch tasks.
    # @rbs (env env, Reporter reporter) -> response
    def measure(env, reporter)
      queued = JitdashProbe.guard { QueueTime.of_request(env) }
      cpu = Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID)
      wall = Process.clock_gettime(Process::CLOCK_MONOTONIC)
      response = @app.call(env)
    ensure
      JitdashProbe.guard do
        wall = Process.clock_gettime(Process::CLOCK_MONOTONIC) - wall
        cpu = Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID) - cpu
        reporter.record(route(env), response ? response[0].to_i : 500, wall, cpu, queued)
      end
    end

    # The path is never used: visitors choose it, and it may hold personal data.
    # @rbs (env env) -> String?
    def route(env)
      rails = env["action_dispatch.request.path_parameters"]
      action = "#{rails[:controller]}##{rails[:action]}" if rails&.key?(:action)
      env["jitdash.route"] || env["sinatra.route"] || action
    end
  end
end
