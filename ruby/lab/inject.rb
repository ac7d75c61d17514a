# frozen_string_literal: true

# `jitdash lab --command` loads this into every Ruby that the command starts, before any gem. It must
# require no gem, not even a default one, whose version the application's Gemfile might dispute.

require_relative "../jitdash_probe"

# JitdashLab puts the probe in the application, and keeps it under the lab's control.
module JitdashLab
  FOLDER = File.dirname(__dir__) # it lasts as long as this server
  PID = Process.pid

  # Settings overrules the application's own, if it has the probe already.
  module Settings
    VALUES = { port: ENV.fetch("JITDASH_LAB_PORT"), bind: "127.0.0.1", interval: 2, ignored: [],
               path: nil, sink: nil, split: nil, token: nil }.freeze
    VALUES.each { |name, value| define_method(name) { value } }
  end

  # NoSplit overrules a tmp/jitdash-split.txt in the application's folder.
  module NoSplit
    # @rbs () -> false
    def set? = false
  end

  # FixedJIT leaves the choice of JIT to Ruby's options. Rails 7.2 would turn YJIT on in the baseline.
  module FixedJIT
    # @rbs (**untyped) -> false
    def enable(**) = false
  end

  # Builder puts the probe around whatever a config.ru runs.
  module Builder
    # @rbs () -> JitdashProbe::Middleware
    def to_app
      JitdashProbe::Middleware.new(super).tap { JitdashLab.built }
    end
  end

  # Children sees the processes that the application forks.
  module Children
    # @rbs () -> Integer
    def _fork = super.tap { |pid| JitdashLab.end_with_lab if pid.zero? }

    # @rbs (*untyped) -> Integer
    def daemon(*) = super.tap { JitdashLab.end_with_lab }
  end

  class << self
    # @rbs () -> void
    def built
      tell("development") if !@built && defined?(Rails.env) && Rails.env.development?
      @built = true
    end

    # A process that has left the lab's process group, as pitchfork's workers do, gets none of its signals.
    # @rbs () -> void
    def end_with_lab
      JitdashProbe.background do
        sleep 0.2 while File.exist?(FOLDER)
        Process.kill(:KILL, Process.pid)
      end
    end

    # A server replaces a worker that cannot load the application for ever, and never ends itself.
    # @rbs (Exception? error) -> void
    def exiting(error)
      failed = error.is_a?(SystemExit) ? !error.success? : error && !error.is_a?(SignalException)
      tell("failed") if failed && Process.pid != PID && !@built
    end

    private

    # @rbs (String news) -> void
    def tell(news) = JitdashProbe.guard { File.write(File.join(FOLDER, news), "") }
  end

  JitdashProbe.singleton_class.prepend(Settings)
  JitdashProbe::SplitSource.singleton_class.prepend(NoSplit)
  Process.singleton_class.prepend(Children)
  RubyVM::YJIT.singleton_class.prepend(FixedJIT) if defined?(RubyVM::YJIT.enable)
  RubyVM::ZJIT.singleton_class.prepend(FixedJIT) if defined?(RubyVM::ZJIT.enable)
  end_with_lab
  at_exit { exiting($!) } # rubocop:disable Style/SpecialGlobalVars

  # Puma has a builder of its own for applications that lack Rack.
  TracePoint.trace(:end) do |trace|
    next unless %w[Rack::Builder Puma::Rack::Builder].include?(Module.instance_method(:name).bind_call(trace.self))

    trace.self.prepend(Builder)
    trace.disable
  end
end
