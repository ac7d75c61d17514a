# frozen_string_literal: true

module JitdashProbe
  # JIT reads YJIT's or ZJIT's statistics, and works out the caps, which Ruby does not report.
  module JIT
    # Each gauge's divisor, and its key in YJIT's and in ZJIT's statistics.
    STATS = {
      jitdash_jit_code_bytes: [1, :code_region_size, :code_region_bytes],
      jitdash_jit_metadata_bytes: [1, :yjit_alloc_size, :zjit_alloc_bytes],
      jitdash_jit_compiled_iseqs: [1, :compiled_iseq_count],
      jitdash_jit_compiled_blocks: [1, :compiled_block_count],
      jitdash_jit_compile_seconds: [1e9, :compile_time_ns],
      jitdash_jit_compile_failures: [1, :compilation_failure, :failed_iseq_count],
      jitdash_jit_invalidations: [1, :invalidation_count],
      jitdash_jit_code_gcs: [1, :code_gc_count],
      jitdash_jit_side_exits: [1, :side_exit_count],
      jitdash_jit_ratio: [100.0, :ratio_in_yjit, :ratio_in_zjit]
    }.freeze

    # Enable notes the cap that Ruby 4.0's RubyVM::YJIT.enable accepts.
    module Enable
      # @rbs (**untyped options) -> bool
      def enable(**options)
        super.tap { |enabled| JIT.options << " --yjit-mem-size=#{options[:mem_size]}" if enabled && options[:mem_size] }
      end
    end

    class << self
      attr_reader :options #: String -- where Ruby was given its options; the last of a kind wins

      # @rbs () -> void
      def install = (RubyVM::YJIT.singleton_class.prepend(Enable) if defined?(RubyVM::YJIT.enable))

      # @rbs () -> String
      def active
        return "yjit" if defined?(RubyVM::YJIT) && RubyVM::YJIT.enabled?

        defined?(RubyVM::ZJIT) && RubyVM::ZJIT.enabled? ? "zjit" : "none"
      end

      # @rbs (String jit) -> Hash[Symbol, Numeric?]
      def gauges(jit)
        stats = statistics(jit) || {}
        STATS.transform_values { |divisor, *keys| stats.values_at(*keys).find { |v| v&.finite? }&./(divisor) }
             .merge(caps(jit), state(jit != "none"))
      end

      private

      # @rbs (bool on) -> Hash[Symbol, Integer?]
      def state(on)
        { jitdash_jit_enabled: on ? 1 : 0, jitdash_jit_cap_expected: (1 if on && JitdashProbe.expect_cap?) }
      end

      # @rbs (String jit) -> Hash[Symbol, Numeric]?
      def statistics(jit)
        case jit
        when "yjit" then RubyVM::YJIT.runtime_stats
        when "zjit" then RubyVM::ZJIT.stats
        end
      end

      # @rbs (String jit) -> Hash[Symbol, Integer?]
      def caps(jit)
        defaults = jit == "none" || @unseen_options ? {} : default_caps
        { jitdash_jit_limit_bytes: "mem-size", jitdash_jit_code_limit_bytes: "exec-mem-size" }.transform_values do |cap|
          (options.scan(/--#{jit}-#{cap}=(\d+)/).dig(-1, 0) || defaults[cap])&.then { |mib| mib.to_i << 20 }
        end
      end

      # @rbs () -> Hash[String, Integer]
      def default_caps
        case RUBY_VERSION
        when /\A3\.1\./ then { "exec-mem-size" => 256 }
        when /\A3\.2\./, "3.3.0" then { "exec-mem-size" => 64 }
        when /\A3\.3\./ then { "exec-mem-size" => 48 }
        else { "mem-size" => 128 }
        end
      end
    end

    @options = [Linux.read("cmdline"), ENV.fetch("RUBYOPT", "").b].join(" ")
    # A process title hides the command line. If nothing in sight turned the JIT on, the caps are unknown.
    @unseen_options = active != "none" && !@options.match?(/-[yz]?jit/) && ENV.keys.grep(/\ARUBY_.JIT_ENABLE\z/).empty?
  end
end
