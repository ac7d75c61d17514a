# frozen_string_literal: true

module JitdashProbe
  # Canary finds out whether YJIT can still compile a whole method. Its method begins with every kind of event
  # that can be traced, and goes on with branches. If one of those events is traced, YJIT stops short of them.
  class Canary
    BRANCHES = 40
    CALLS = 2000 # more than any usual --yjit-call-threshold
    SOURCE = <<~RUBY.freeze
      bird = Class.new do
        def pass(note) = yield(note)

        def sing(note)
          note = pass(note) { |same| [same][0] }
          #{"note = 1 if note\n" * BRANCHES}
          note
        end
      end.new
      lambda do |calls|
        before = RubyVM::YJIT.runtime_stats[:compiled_block_count]
        bird.sing(1) while (calls -= 1) > 0
        RubyVM::YJIT.runtime_stats[:compiled_block_count] - before
      end
    RUBY

    # One copy is kept, which costs no memory until Ruby throws all code away and YJIT compiles it again.
    # Two new ones confirm what it shows, since another thread may have compiled something meanwhile.
    # @rbs () -> bool
    def traced? = cut_short?(@kept ||= copy) && cut_short?(copy) && cut_short?(copy)

    private

    # Returns a lambda that calls a new method, and returns how many blocks YJIT compiled meanwhile.
    # @rbs () -> ^(Integer) -> Integer
    def copy = RubyVM::InstructionSequence.compile(SOURCE, __FILE__).eval

    # @rbs (^(Integer) -> Integer copy) -> bool
    def cut_short?(copy) = copy.call(CALLS).between?(1, BRANCHES / 2)
  end
end
