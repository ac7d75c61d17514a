# frozen_string_literal: true

module JitdashProbe
  # TracerHooks sees a tracer start, and keeps out of its events. The hooks are removed just before
  # the first tracer of calls or lines starts, since it would see them, and there is no more to find.
  # A tracer that the probe did not see start can see the hooks run, until it is found.
  module TracerHooks
    # Creation is prepended to TracePoint's singleton class.
    module Creation
      # @rbs (*Symbol events) { (TracePoint point) -> void } -> TracePoint
      def new(*events) = super.tap { |tracer| JitdashProbe.guard { Tracing.created(tracer, events) } }
    end

    # Enabling is prepended to TracePoint.
    module Enabling; end

    # These are compiled with tail calls, so that the tracer sees neither their frames nor their return.
    TAIL_CALLS = <<~RUBY
      JitdashProbe::TracerHooks::Creation.module_eval do
        def trace(*events)
          JitdashProbe.guard { JitdashProbe::Tracing.starting(events) } if block_given?
          super
        end
      end
      JitdashProbe::TracerHooks::Enabling.module_eval do
        def enable(target: nil, target_line: nil, target_thread: :default)
          JitdashProbe.guard { JitdashProbe::Tracing.enabling(self, target, target_line) }
          super
        end
      end
    RUBY

    # SetTraceFunc is included in Object. Ruby's own method is in C, to which there is no tail call. So the
    # tracer is started as this one returns, and is given the event that Ruby's own would have given it.
    module SetTraceFunc
      private

      # @rbs (Proc? tracer) -> Proc?
      def set_trace_func(tracer) # rubocop:disable Naming/AccessorMethodName
        return super unless tracer.is_a?(Proc)

        from = caller_locations(1, 1).first
        JitdashProbe.guard { Tracing.blame("set_trace_func", caller_locations) }
        super(proc do |event, _, _, name|
          next unless event == "return" && name == :set_trace_func

          Kernel.set_trace_func(tracer)
          tracer.call("c-return", from&.path, from&.lineno, name, nil, Kernel)
        end)
        tracer
      end
    end

    class << self
      # @rbs () -> void
      def install
        RubyVM::InstructionSequence.compile(TAIL_CALLS, __FILE__, nil, 1,
                                            tailcall_optimization: true, coverage_enabled: false).eval
        TracePoint.singleton_class.prepend(Creation)
        TracePoint.prepend(Enabling)
        Object.include(SetTraceFunc)
      end

      # @rbs () -> void
      def remove
        [Creation, Enabling, SetTraceFunc].each do |hooks|
          hooks.remove_method(*hooks.instance_methods(false), *hooks.private_instance_methods(false))
        end
      end
    end
  end
end
