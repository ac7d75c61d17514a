# frozen_string_literal: true

module JitdashProbe
  # Hooks notices the beginning and the end of a worker, without the server's help.
  module Hooks
    POLL = 0.1 # seconds
    TITLE_PATIENCE = 10 # seconds for a server to name a process that it has forked
    BOOT_PATIENCE = 600 # seconds for an application to finish loading

    # Fork is prepended to Process. Ruby calls _fork for every kind of fork.
    module Fork
      # @rbs () -> Integer
      def _fork
        parents_reporter = JitdashProbe.current
        super.tap { |pid| JitdashProbe.guard { Hooks.forked(parents_reporter) } if pid.zero? }
      end
    end

    # Exit sees exit!, which skips at_exit. Servers use it to stop a worker in a hurry, often in a
    # signal handler, where only another thread may take a lock.
    module Exit
      # @rbs (*(bool | Integer) status) -> bot
      def exit!(*status)
        JitdashProbe.guard do
          next unless JitdashProbe.current

          JitdashProbe.background { JitdashProbe.finish(clean: (status - [true, 0]).empty?) }.join(1)
        end
        super
      end
    end

    # PrivateExit is the same for the exit! that has no receiver.
    PrivateExit = Exit.dup.tap { |copy| copy.send(:private, :exit!) }

    class << self
      # @rbs () -> void
      def install
        Process.singleton_class.prepend(Fork, Exit)
        Kernel.singleton_class.prepend(Exit)
        Object.include(PrivateExit)
      end

      # Without preloading the application is built in the worker, and under pitchfork in the mold.
      # @rbs () -> void
      def application_built
        return if @built

        @built = true
        Access.advise_token if Server.web?
        start_when_ready(BOOT_PATIENCE) if Server.loaded? && (Server.title || defined?(Pitchfork::HttpServer))
      end

      # @rbs (Reporter? parents_reporter) -> void
      def forked(parents_reporter)
        parents_reporter&.release_port
        Server.after_fork
        start_when_ready(TITLE_PATIENCE) if @built && Server.loaded?
      end

      # @rbs () -> void
      def finish_at_exit
        pid = Process.pid
        at_exit { JitdashProbe.finish(clean: clean?($!)) if Process.pid == pid } # rubocop:disable Style/SpecialGlobalVars
      end

      private

      # @rbs (Exception? error) -> bool
      def clean?(error) = error.is_a?(SystemExit) ? error.success? : error.nil? || error.is_a?(SignalException)

      # @rbs (Numeric patience) -> void
      def start_when_ready(patience)
        JitdashProbe.background do
          (patience / POLL).ceil.times do
            sleep POLL
            break if JitdashProbe.current
            break JitdashProbe.start_idle if Server.title && !rails_booting?
          end
        end
      end

      # Rails turns YJIT on as the last step of its boot.
      # @rbs () -> bool?
      def rails_booting? = defined?(Rails.application) && Rails.application && !Rails.application.initialized?
    end
  end
end
