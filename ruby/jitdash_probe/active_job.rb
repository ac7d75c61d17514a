# frozen_string_literal: true

module JitdashProbe
  # ActiveJobEvents times Active Jobs from their notifications. A callback would
  # add frames to the backtrace that Active Job logs when a job fails.
  module ActiveJobEvents
    # Rescue sees an exception before retry_on, discard_on or rescue_from swallows it,
    # and before Active Job 7 logs its whole backtrace, uncleaned.
    module Rescue
      # @rbs (Exception error) -> untyped
      def rescue_with_handler(error)
        Jobs.raised(self.class.name, error)
        JitdashProbe.guard { error.set_backtrace(Backtraces.without_probe(error.backtrace)) if error.backtrace }
        super
      end
    end

    class << self
      # @rbs () -> void
      def install
        ActiveSupport.on_load(:active_job) do
          prepend Rescue

          ActiveSupport::Notifications.subscribe("perform.active_job", ActiveJobEvents)
        end
      end

      # Active Job keeps when a job was due as a time from 7.1 on.
      # @rbs (String _event, String _id, Hash[Symbol, untyped] payload) -> void
      def start(_event, _id, payload)
        JitdashProbe.guard do
          job = payload[:job]
          Jobs.start(job.class.name, job, [job.enqueued_at, job.scheduled_at].grep(Time).max)
        end
      end

      # @rbs (String _event, String _id, Hash[Symbol, untyped] payload) -> void
      def finish(_event, _id, payload)
        JitdashProbe.guard do
          job, error = payload.values_at(:job, :exception_object)
          Jobs.raised(job.class.name, error) if error
          Jobs.finish(job)
        end
      end
    end
  end
end
