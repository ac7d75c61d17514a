# frozen_string_literal: true

module JitdashProbe
  # Readings publishes this process's memory, CPU time and JIT statistics, and its host's memory.
  class Readings
    # Withdraws the gauges of a worker that has other labels now.
    # @rbs (_Sink sink, labels labels) -> void
    def self.withdraw(sink, labels)
      METRICS.each { |name, (type, names)| sink.publish(name, labels, nil) if type == :gauge && names == PROCESS }
    end

    # @rbs (labels labels, Integer? generation) -> void
    def initialize(labels, generation)
      @labels = labels
      @constant = {
        jitdash_process_start_time_seconds: StartTime.of_process,
        jitdash_refork_generation: generation
      }
      @cpu = 0
      @gc = GC.total_time # a fork inherits its parent's
    end

    # @rbs (_Sink sink) -> void
    def publish_to(sink)
      cpu = Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID)
      sink.publish(:jitdash_process_cpu_seconds_total, @labels, cpu - @cpu)
      @cpu = cpu
      @constant.merge(Linux.memory).each { |name, value| sink.publish(name, @labels, value) }
      HostMemory.new.gauges.each { |name, value| sink.publish(name, {}, value) }
      return unless works?

      sink.publish(:jitdash_gc_seconds_total, @labels, 0)
      publish_jit(sink)
    end

    # Publishes what cannot wait for the next reading: GC time, which is divided
    # by the requests of the same seconds, and a JIT that has been switched on.
    # @rbs (_Sink sink) -> void
    def publish_changes_to(sink)
      return unless works?

      gc = GC.total_time
      sink.publish(:jitdash_gc_seconds_total, @labels, (gc - @gc) / 1e9) if gc > @gc
      @gc = gc
      publish_jit(sink) if @jit != JIT.active
    end

    private

    # @rbs () -> bool
    def works? = %w[worker job].include?(@labels[:role])

    # The other JITs are withdrawn, as a collector remembers the slot's last worker.
    # @rbs (_Sink sink) -> void
    def publish_jit(sink)
      first = @jit.nil?
      @jit = JIT.active
      info = { **@labels, jit: @jit, ruby_version: RUBY_VERSION }
      %w[yjit zjit none].each { |name| sink.publish(:jitdash_info, { **info, jit: name }, (1 if name == @jit)) }
      JIT.gauges(@jit).each { |name, value| sink.publish(name, @labels, value) }
      [Tracing, Invalidations].each { |finder| JitdashProbe.guard { finder.publish_to(sink, @labels, @jit) } }
      sink.clear_earlier_boots(info) if first && sink.is_a?(ClientSink)
    end
  end
end
