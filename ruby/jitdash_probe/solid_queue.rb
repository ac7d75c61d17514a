# frozen_string_literal: true

module JitdashProbe
  # SolidQueueProcesses reports each process of Solid Queue from its start: the supervisor, and the workers,
  # dispatchers and scheduler that it forks. Under Puma's plugin they appear on the web server's page.
  module SolidQueueProcesses
    # Each hook's role and kind of process. Older versions lack the last two.
    FORKS = {
      on_worker_start: %w[job job],
      on_dispatcher_start: %w[supervisor dispatcher],
      on_scheduler_start: %w[supervisor scheduler]
    }.freeze

    class << self
      # @rbs () -> void
      def install
        SolidQueue.on_start { |supervisor| JitdashProbe.guard { start_supervisor(supervisor) } }
        FORKS.each do |hook, (role, kind)|
          SolidQueue.public_send(hook) { JitdashProbe.guard { start(role, kind) } } if SolidQueue.respond_to?(hook)
        end
      end

      private

      # In async mode the workers are threads, so the supervisor's process runs the jobs.
      # @rbs (untyped supervisor) -> void
      def start_supervisor(supervisor)
        return Jobs.announce if supervisor.respond_to?(:mode) && supervisor.mode.to_s == "async"

        Server.known_master ||= Server::Master.new(Process.pid, false, false)
        start("supervisor", "supervisor")
        Sinks.warn_of_unshared_store("To see Solid Queue's, use that store or set JITDASH_PORT")
        Access.advise_port
      end

      # @rbs (String role, String kind) -> void
      def start(role, kind) = JitdashProbe.current || JitdashProbe.start(role, take_slot(kind))

      # Solid Queue does not number its processes, and a pid would make new series at each restart. So a
      # process takes the lowest free number, by a lock on a file that the kernel releases when it ends.
      # @rbs (String kind) -> String
      def take_slot(kind)
        @slot&.close # the supervisor's
        "#{kind}-#{(0..).find { |number| @slot = Directory.hold("#{kind}-#{number}.slot") }}"
      rescue SystemCallError
        "pid#{Process.pid}"
      end
    end
  end
end
