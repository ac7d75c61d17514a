# frozen_string_literal: true

module JitdashProbe
  # SplitProblem is a reason why a split cannot be as it was set. Its code is exported, and its message only logged.
  class SplitProblem < StandardError
    attr_reader :code #: String

    # @rbs (String code, String message) -> void
    def initialize(code, message)
      super(message)
      @code = code
    end
  end

  # Share is a setting such as "yjit:25%": a JIT, its options, and how many of a host's workers are to run it.
  Share = Struct.new(:jit, :percent, :options)

  # Parses a share, and picks the workers that get the JIT.
  class Share
    # What one worker runs: the value of its jit label, and the options of its JIT.
    Part = Struct.new(:label, :options) do
      # Turns the JIT on in this process, and returns the label that is then true.
      # @rbs () -> String
      def start
        return label if label == "none"

        # A mold made from this worker would give the JIT to all of the next generation.
        Pitchfork::Info.no_longer_fork_safe! if defined?(Pitchfork::Info.no_longer_fork_safe!)
        return label unless JITS.include?(label)

        Share.compiler(label).enable(**options.transform_keys { |name| OPTIONS[name].first })
        JIT.active
      end
    end
    JITS = %w[yjit zjit].freeze
    BASELINE = Part.new("none", {}).freeze
    OFF = new("off", 0, {}).freeze
    HALF = 50
    # Which slots are in the second half. A server that favours its lowest idle worker loads both alike in this order.
    ORDER = "ABBABAAB"
    FORMAT = /\A(yjit|zjit|none)(?: ?[:= ] ?(\d+(?:\.\d+)?) ?%)?((?:[ ,]+--[^ ,]+)*)\z/
    # The options that RubyVM::YJIT.enable takes from Ruby 4.0, with their keywords and values.
    OPTIONS = {
      "--yjit-mem-size" => [:mem_size, 1..2048], "--yjit-call-threshold" => [:call_threshold, 1..1_000_000]
    }.freeze

    class << self
      # Takes the text as people type it. The origin names the setting in a message.
      # @rbs (String text, String origin) -> Share
      def parse(text, origin)
        return OFF if (plain = tidy(text)) == "off"

        jit, percent, options = plain.match(FORMAT)&.captures
        unless jit && percent.to_f <= 100
          raise SplitProblem.new("bad_setting", "#{origin} is #{plain[0, 60].inspect}, and must be yjit, zjit or " \
                                                "none, with a share of up to 100% as in yjit:25%, or off")
        end
        new(available(jit), (percent || HALF).to_r, options.scan(/[^ ,]+/).to_h { |option| parse_option(option, jit) })
      end

      # @rbs (String jit) -> untyped
      def compiler(jit) = (RubyVM.const_get(jit.upcase) if RubyVM.const_defined?(jit.upcase))

      private

      # @rbs (String text) -> String
      def tidy(text)
        words = text.dup.force_encoding("UTF-8").scrub.downcase
                    .gsub(/#.*|["'\u2018\u2019\u201c\u201d]/, "").gsub(/[[:space:]]+/, " ").strip
        words.sub(/\A(export )?jitdash_split ?= ?/, "")
      end

      # @rbs (String jit) -> String
      def available(jit)
        return jit if jit == "none" || compiler(jit).respond_to?(:enable)

        raise SplitProblem.new("old_ruby", "this Ruby cannot turn #{jit.upcase} on while it runs. " \
                                           "YJIT needs Ruby 3.3, and ZJIT 4.0")
      end

      # @rbs (String option, String jit) -> [String, Integer]
      def parse_option(option, jit)
        name, value = option.match(/\A(.*)=(\d+)\z/)&.captures
        valid = OPTIONS.dig(name, 1)&.cover?(value.to_i)
        return [name, value.to_i] if valid && jit == "yjit" && RUBY_VERSION.to_i >= 4

        raise SplitProblem.new("bad_option", "#{option[0, 60].inspect} cannot be set while Ruby runs. Only Ruby 4.0 " \
                                             "takes #{OPTIONS.keys.join(" and ")} so, from 1 up. Put the option " \
                                             "in RUBYOPT with --#{jit == "zjit" ? jit : "yjit"}-disable, and restart")
      end
    end

    # The slots that get the JIT. A larger share keeps those of a smaller one, so a ramp replaces no more than it must.
    # Slot 0 comes last, since it may be the parent of the others.
    # @rbs (Integer workers) -> Array[Integer]
    def slots(workers)
      second, first = (0...workers).partition { |slot| ORDER[slot % ORDER.size] == "B" }
      percent == HALF ? second : (second + first.reverse).first(count(workers))
    end

    # Whether any worker is to be a candidate.
    # @rbs () -> bool
    def on? = percent.positive?

    # Under "none" both groups interpret.
    # @rbs () -> Part
    def part = Part.new(jit == "none" ? "candidate" : jit, options)

    # @rbs () -> String
    def to_s
      return jit if self == OFF

      ["#{jit}:#{format("%g", percent)}%", *options.map { |pair| pair.join("=") }].join(" ")
    end

    private

    # Between 0% and 100%, each group has a worker.
    # @rbs (Integer workers) -> Integer
    def count(workers)
      nearest = (workers * percent / 100r).round
      percent.zero? || percent == 100 ? nearest : [[nearest, 1].max, workers - 1].min
    end
  end
end
