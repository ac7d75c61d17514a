# frozen_string_literal: true

module JitdashProbe
  # ForkingServer knows how Puma, Unicorn and pitchfork run their workers, and how one retires without losing a request.
  module ForkingServer
    GRACE = 0.5 # seconds that a stopping Puma gives its silent connections to send a request

    # Puma closes a connection that has sent nothing when it stops, even one that it has only just accepted.
    module LastCall
      # @rbs () -> bool
      def can_close? = super && !(ForkingServer.closing? && to_io.wait_readable(ForkingServer.grace_left))
    end

    # Ruby 3.3 can deadlock if Puma closes the pipe that told it to stop before the writer has run again.
    module Pause
      # @rbs () -> void
      def graceful_shutdown = super.tap { sleep(0.1) if ForkingServer.closing? }
    end

    class << self
      # How many workers the server had when it forked this one, if it says.
      # @rbs () -> Integer?
      def workers
        return @workers.last if @workers&.first == Process.pid

        count = JitdashProbe.guard { kind == :puma ? puma_options[:workers] : worker_processes }
        (@workers = [Process.pid, (count if count.is_a?(Integer))]).last
      end

      # Whether worker 0 forks the others, as under Puma's fork_worker.
      # @rbs () -> bool
      def parent_worker? = kind == :puma && ![nil, false].include?(puma_options[:fork_worker])

      # Whether this worker is past the hooks of its boot, and has not begun to stop.
      # @rbs () -> bool
      def accepting?
        return Thread.list.any? { |thread| thread.name&.match?(/\Apuma (srv|server)\z/) } if kind == :puma

        Thread.main.backtrace_locations.none? { |frame| frame.base_label == "init_worker_process" }
      end

      # @rbs () -> bool
      def known? = !kind.nil?

      # The worker finishes its requests and exits, and the server forks another in its slot.
      # @rbs () -> void
      def retire = Process.kill(kind == :puma ? :TERM : :QUIT, Process.pid)

      # A client may send a request on a kept-alive connection just as Puma closes it. So for a while before it stops,
      # a worker ends each connection with its response. Unicorn and pitchfork keep none alive.
      # A connection that stays idle until the worker stops is closed, as at any restart.
      # @rbs (bool soon) -> void
      def stopping_soon(soon)
        @closing = (Process.pid if soon && kind == :puma)
        return unless @closing && defined?(Puma::Server) && !Puma::Server.include?(Pause)

        Puma::Client.prepend(LastCall)
        Puma::Server.prepend(Pause)
      end

      # @rbs () -> bool
      def closing? = !@closing.nil? && @closing == Process.pid

      # Puma reads this header once the application has answered.
      # @rbs (env env) -> void
      def end_connection(env)
        env["HTTP_CONNECTION"] = "close" unless env.key?("HTTP_UPGRADE")
      end

      # One wait is shared by all the connections of a stop.
      # @rbs () -> Numeric
      def grace_left
        now = JitdashProbe.now
        @grace_ends = now + GRACE if @grace_ends.nil? || now > @grace_ends + GRACE
        [@grace_ends - now, 0].max
      end

      private

      # An application may load the gems of several servers. The title says which one runs it.
      # @rbs () -> Symbol?
      def kind
        @kind ||= Server.title&.then do |title|
          { puma: title.master_pid, pitchfork: title.generation, unicorn: defined?(Unicorn) }.compact.keys.first
        end
      end

      # @rbs () -> Integer?
      def worker_processes
        return Pitchfork::Info.workers_count if kind == :pitchfork && defined?(Pitchfork::Info.workers_count)

        instance(Unicorn::HttpServer)&.worker_processes if kind == :unicorn
      end

      # @rbs () -> untyped
      def puma_options = @puma_options ||= (instance(Puma::Launcher)&.options if defined?(Puma::Launcher)) || {}

      # Neither server has a public way to its running instance.
      # @rbs (Class type) -> untyped
      def instance(type) = ObjectSpace.each_object(type).first
    end
  end
end
