# frozen_string_literal: true

module JitdashProbe
  # Tracing finds a tracer that has stopped the JIT. To trace calls or lines, Ruby rewrites every method with
  # instructions that no JIT compiles, and never changes them back. A forked worker inherits that.
  # Only a process's first tracer is named.
  #
  # Milliseconds of CPU for a hot loop under YJIT on Ruby 3.4.8, after the tracing has ended or with Coverage running.
  # The interpreter takes 18. The same events do harm on Ruby 3.3 and 4.0, and under ZJIT.
  #
  #   no tracer, or one for :raise, threads, fibers or :script_compiled   2.2
  #   Coverage of oneshot_lines                                           2.5
  #   :class, :end, :rescue, or any event with a target                   2.9 to 3.7
  #   :return, :b_call, :b_return                                         7 to 11
  #   :line, :call                                                        19
  #   :c_call, :c_return                                                  26
  #   set_trace_func                                                      31
  #   Coverage of lines, branches or methods                              14 to 65
  #
  # Each reading takes 0.6 ms in Redmine 6 on Ruby 3.3. Each TracePoint that is made and enabled takes 1.4 us more.
  module Tracing
    # The other events cost one recompilation at most.
    LASTING = %i[line call return b_call b_return c_call c_return a_call a_return].freeze
    # The modes of Coverage that go on tracing a line after it has run.
    COVERAGE = %i[lines branches methods].freeze

    @events = ObjectSpace::WeakMap.new # the first lasting event of each TracePoint
    @resets = 0

    class << self
      # @rbs () -> void
      def install
        return unless RUBY_VERSION >= "3.3" && (defined?(RubyVM::YJIT) || defined?(RubyVM::ZJIT))

        @canary = Canary.new
        TracerHooks.install
      end

      # @rbs (TracePoint tracer, Array[Symbol | String] events) -> void
      def created(tracer, events) = lasting(events)&.then { |event| @events[tracer] = event }

      # @rbs (Array[Symbol | String] events) -> void
      def starting(events) = lasting(events)&.then { |event| blame("TracePoint(:#{event})", caller_locations) }

      # Ruby refuses a target_line without a target.
      # @rbs (TracePoint tracer, untyped target, Integer? target_line) -> void
      def enabling(tracer, target, target_line)
        if target then reset
        elsif @events[tracer] && !target_line then starting([@events[tracer]])
        end
      end

      # Notes the first cause of lasting harm.
      # @rbs (String what, ?Array[Thread::Backtrace::Location] frames) -> void
      def blame(what, frames = [])
        return if @lasting

        @lasting = Culprit.new(what, frames)
        TracerHooks.remove
      end

      # @rbs (_Sink sink, labels labels, String jit) -> void
      def publish_to(sink, labels, jit)
        return withdraw(sink, labels) if jit == "none" || !@canary

        look_further(jit) unless @lasting
        sink.publish(:jitdash_jit_traced, labels, @lasting ? 1 : 0)
        sink.publish(:jitdash_jit_resets, labels, @resets)
        culprit = @lasting || @repeated
        sink.publish(:jitdash_jit_traced_by, { **labels, culprit: culprit.to_s }, culprit.time) if culprit
      end

      private

      # A collector remembers the slot's last worker.
      # @rbs (_Sink sink, labels labels) -> void
      def withdraw(sink, labels) = %i[jitdash_jit_traced jitdash_jit_resets].each { sink.publish(_1, labels, nil) }

      # A TracePoint that is given no events has them all.
      # @rbs (Array[Symbol | String] events) -> Symbol?
      def lasting(events) = events.empty? ? :line : (events.map(&:to_sym) & LASTING).first

      # A TracePoint with a target throws all code away each time, and lets the JIT compile it again.
      # @rbs () -> void
      def reset
        return unless JitdashProbe.current && JIT.active != "none"

        @resets += 1
        @repeated = Culprit.new("TracePoint#enable(target:)", caller_locations) if @resets == Culprit::REPEATS
      end

      # These began before the probe was loaded, or in a C extension. Coverage would measure the canary too.
      # @rbs (String jit) -> void
      def look_further(jit)
        if defined?(Coverage.running?) && Coverage.running?
          blame("Coverage") if coverage_modes&.intersect?(COVERAGE)
        elsif jit == "yjit" && @canary.traced?
          blame("unknown")
        end
      end

      # The results are large, so they are read only until they hold a file.
      # @rbs () -> Array[Symbol]?
      def coverage_modes
        @coverage_modes ||= Coverage.peek_result.first&.then { |_, file| file.is_a?(Hash) ? file.keys : [:lines] }
      end
    end
  end
end
