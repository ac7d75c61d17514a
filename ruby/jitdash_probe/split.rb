# frozen_string_literal: true

module JitdashProbe
  # Split turns a JIT on in half of a server's workers, so that one host can be compared with itself.
  module Split
    # Which slots get it. A server that favours its lowest idle worker loads both halves alike in this order.
    ORDER = "ABBABAAB"
    # The label of the second half, for each setting. Under "none" both halves interpret.
    LABELS = { "yjit" => "yjit", "zjit" => "zjit", "none" => "candidate" }.freeze
    JOBS_ARE_NOT_SPLIT = "job processes are not split: JITDASH_SPLIT is for the workers of Puma, Unicorn or " \
                         "pitchfork. To compare jobs, turn the JIT on in some of their processes"

    class << self
      # Puts this process in its half, once, and returns the labels that say which. There are none without a split.
      # @rbs (String role, String slot) -> labels
      def join(role, slot)
        return {} unless JitdashProbe.split

        JitdashProbe.advise(JOBS_ARE_NOT_SPLIT) if role == "job"
        return {} unless role == "worker"

        @labels = JitdashProbe.guard { choose(JitdashProbe.split, slot) } || {} unless @pid == Process.pid
        @pid = Process.pid
        @labels
      end

      private

      # @rbs (String jit, String slot) -> labels?
      def choose(jit, slot)
        if (reason = obstacle(jit, slot))
          return JitdashProbe.advise("the workers are not split: #{reason}")
        end
        return { jit: "none" } if ORDER[slot.to_i % ORDER.size] == "A"

        # A JIT cannot be turned off, so a mold made from this worker would give it to both halves.
        Pitchfork::Info.no_longer_fork_safe! if defined?(Pitchfork::Info.no_longer_fork_safe!)
        compiler(jit)&.enable
        { jit: jit == "none" ? LABELS[jit] : JIT.active }
      end

      # @rbs (String jit, String slot) -> String?
      def obstacle(jit, slot)
        if !LABELS.key?(jit) then "JITDASH_SPLIT is #{jit.inspect}, and must be yjit, zjit or none"
        elsif JIT.active != "none"
          "#{JIT.active.upcase} is already on in all of them. Rails 7.2 and later do that " \
            "unless config.yjit = false; so do --yjit, RUBYOPT and RUBY_YJIT_ENABLE"
        elsif jit != "none" && !compiler(jit).respond_to?(:enable)
          "this Ruby cannot turn #{jit.upcase} on while it runs. YJIT needs Ruby 3.3, and ZJIT 4.0"
        elsif !Server.forked? || !slot.match?(/\A\d+\z/) then "the server has no workers. Set WEB_CONCURRENCY=2"
        end
      end

      # @rbs (String jit) -> untyped
      def compiler(jit) = (RubyVM.const_get(jit.upcase) if RubyVM.const_defined?(jit.upcase))
    end
  end
end
