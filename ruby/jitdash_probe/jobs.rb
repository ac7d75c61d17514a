# frozen_string_literal: true

module JitdashProbe
  # Jobs times the jobs of Sidekiq and Active Job.
  module Jobs
    # A job under way. Its status is "ok", "failed", or nil if it was put back to run later.
    Run = Struct.new(:name, :status)
    # Sidekiq raises these to stop a job that it has put back, or whose fate is settled elsewhere.
    PUT_BACK = %w[Sidekiq::Shutdown Sidekiq::JobRetry::Skip].freeze

    # SidekiqMiddleware names a job that Active Job has wrapped by its own class.
    class SidekiqMiddleware
      # @rbs (untyped _worker, Hash[String, untyped] job, String _queue) { () -> untyped } -> untyped
      def call(_worker, job, _queue, &)
        Jobs.run(job["wrapped"] || job["class"], job["enqueued_at"], &)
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

      # This callback sees an exception before retry_on or discard_on swallows it.
      # @rbs () -> void
      def hook_active_job
        ActiveSupport.on_load(:active_job) do
          around_perform { |job, perform| Jobs.run(job.class.name, JitdashProbe.guard { Jobs.due(job) }, &perform) }
        end
      end

      # Active Job keeps these as times from 7.1 on.
      # @rbs (untyped job) -> Time?
      def due(job) = [job.enqueued_at, job.scheduled_at].grep(Time).max

      # Runs a job. Within another job or a request, it is a part of that.
      # @rbs [T] (String? name, untyped due) { () -> T } -> T
      def run(name, due, &)
        outer = Thread.current[WORK]
        return measure(Run.new(name, "ok"), due, &) unless outer

        outer.is_a?(Run) && outer.name == name ? note_failure(outer, &) : yield
      end

      private

      # A Sidekiq that has had no job yet has memory to report.
      # @rbs () -> void
      def announce
        JitdashProbe.job_reporter
        return if JitdashProbe.port || Sinks.external?

        JitdashProbe.warn_once(:no_port, "set JITDASH_PORT to serve this process's metrics")
      end

      # @rbs [T] (Run job, untyped due) { () -> T } -> T
      def measure(job, due, &)
        Thread.current[WORK] = job
        queued = JitdashProbe.guard { QueueTime.since(due) }
        cpu = Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID)
        wall = Process.clock_gettime(Process::CLOCK_MONOTONIC)
        note_failure(job, &)
      ensure
        Thread.current[WORK] = nil
        JitdashProbe.guard do
          wall = Process.clock_gettime(Process::CLOCK_MONOTONIC) - wall
          cpu = Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID) - cpu
          JitdashProbe.job_reporter.record_job(job.name, job.status, wall, cpu, queued) if job.status
        end
      end

      # @rbs [T] (Run job) { () -> T } -> T
      def note_failure(job)
        yield
      rescue Exception => e # rubocop:disable Lint/RescueException -- it is raised again
        job.status = ("failed" unless PUT_BACK.include?(e.class.name))
        raise
      end
    end
  end
end
