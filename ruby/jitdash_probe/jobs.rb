# frozen_string_literal: true

module JitdashProbe
  # Jobs times jobs. A job that is performed within another job or a request is a part of that.
  # With a backend other than Sidekiq or Solid Queue, the page appears at the process's first job.
  # Resque is not supported, because it forks for each job.
  module Jobs
    # A job under way, with the clocks at its start. Its status is "ok", "failed", or nil if it was put back.
    Run = Struct.new(:name, :job, :status, :queued, :cpu, :wall)
    # Sidekiq raises these to stop a job that it has put back, or whose fate is settled elsewhere.
    PUT_BACK = %w[Sidekiq::Shutdown Sidekiq::JobRetry::Skip].freeze

    # SidekiqMiddleware names a job that Active Job has wrapped by its own class.
    class SidekiqMiddleware
      # @rbs (untyped _worker, Hash[String, untyped] job, String _queue) { () -> untyped } -> untyped
      def call(_worker, job, _queue)
        name = job["wrapped"] || job["class"]
        JitdashProbe.guard { Jobs.start(name, job, job["enqueued_at"]) }
        yield
      rescue Exception => e # rubocop:disable Lint/RescueException -- it is raised again
        Jobs.raised(name, e)
        raise
      ensure
        JitdashProbe.guard { Jobs.finish(job) }
      end
    end

    class << self
      # @rbs () -> void
      def hook_sidekiq
        Sidekiq.configure_server do |config|
          config.server_middleware { |chain| chain.prepend(SidekiqMiddleware) }
          config.on(:startup) { JitdashProbe.guard { announce } }
        end
      end

      # Starts a job process's reporter at boot. A process that has had no job yet has memory to report.
      # @rbs () -> void
      def announce
        JitdashProbe.job_reporter
        Access.advise_port
      end

      # @rbs (String? name, untyped job, untyped due) -> void
      def start(name, job, due)
        Thread.current[WORK] ||= Run.new(name, job, "ok", JitdashProbe.guard { QueueTime.since(due) }, cpu, wall)
      end

      # @rbs (String? name, Exception error) -> void
      def raised(name, error)
        run = Thread.current[WORK]
        run.status = ("failed" unless PUT_BACK.include?(error.class.name)) if run.is_a?(Run) && run.name == name
      end

      # @rbs (untyped job) -> void
      def finish(job)
        run = Thread.current[WORK]
        return unless run.is_a?(Run) && run.job.equal?(job)

        Thread.current[WORK] = nil
        times = [wall - run.wall, cpu - run.cpu, run.queued]
        JitdashProbe.job_reporter.record_job(run.name, run.status, *times) if run.status
      end

      private

      # @rbs () -> Float
      def cpu = Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID)

      # @rbs () -> Float
      def wall = Process.clock_gettime(Process::CLOCK_MONOTONIC)
    end
  end
end
