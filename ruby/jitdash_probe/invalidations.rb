# frozen_string_literal: true

module JitdashProbe
  # Invalidations finds the lines that keep throwing compiled code away, by defining constants and methods. It hooks
  # into every class, and so runs only if the application asks for it.
  # That adds 20 to 30 us to each def or extend in Redmine. A class whose own hook does not call super is not seen.
  module Invalidations
    OFTEN = 20 # times that a line does so before it is named
    MOST_NAMED = 5
    MOST_KEPT = 5000 # lines, and methods, in memory
    COUNTED = RUBY_VERSION >= "3.4" # whether YJIT counts invalidations by cause
    CAUSES = %i[invalidate_method_lookup invalidate_constant_state_bump].freeze
    SIGNS = %i[outlined_code_size compiled_block_count].freeze
    LOADING = /\Arequire(_relative)?\z/

    # Definitions is prepended to Module. Ruby calls the first two just after it has thrown the code away.
    module Definitions
      private

      # @rbs (Symbol name) -> void
      def const_added(name)
        JitdashProbe.guard { Invalidations.constant_added(name) }
        super
      end

      # @rbs (Symbol name) -> void
      def method_added(name)
        JitdashProbe.guard { Invalidations.method_added_to(self, name) }
        super
      end

      # @rbs (Symbol | String name) -> untyped
      def remove_const(name) = Invalidations.around("Removing the constant #{name}") { super }

      # @rbs (Object object) -> Object
      def extend_object(object) = Invalidations.around("Object#extend") { super }

      # @rbs (Module target) -> Module
      def append_features(target) = Invalidations.around("Module#include") { super }

      # @rbs (Module target) -> Module
      def prepend_features(target) = Invalidations.around("Module#prepend") { super }
    end

    # SingletonDefinitions is included in Object.
    module SingletonDefinitions
      private

      # @rbs (Symbol name) -> void
      def singleton_method_added(name)
        JitdashProbe.guard { Invalidations.method_added_to(self, name) }
        super
      end
    end

    # Ruby's counters: of constants' caches that were cleared, and of compiled code that was thrown away.
    # Ruby 3.3 does not count the latter, but it adds to the outlined code. So does compiling, which is counted too.
    Counts = Struct.new(:cleared, :discarded, :compiled) do
      # @rbs (Counts other) -> Counts
      def -(other) = Counts.new(*to_a.zip(other.to_a).map { |now, before| now - before })

      # Whether a rise shows beyond doubt that code was thrown away.
      # @rbs () -> bool
      def proof? = discarded.positive? && compiled.zero?
    end

    # Line is a line of code that defines something, with two counts as they were when it last ran.
    Line = Struct.new(:times, :proven, :filled, :proofs, :culprit) do
      # Where the rise leaves doubt, the line is to blame unless another has been proven to be. From Ruby 3.4, code
      # that a constant has thrown away may never be compiled again, so it is enough that its caches were filled again.
      # @rbs (Counts rise, Integer filled_now, Integer proofs_now) -> bool
      def harms?(rise, filled_now, proofs_now)
        rise.proof? || (rise.discarded.positive? && proofs == proofs_now) ||
          (COUNTED && proven && rise.cleared.positive? && filled_now > filled)
      end
    end

    IDENTITY = Kernel.instance_method(:object_id)

    @lines = {}
    @named = []
    @methods = {}
    @proofs = 0

    class << self
      # @rbs (_Sink sink, labels labels, String jit) -> void
      def publish_to(sink, labels, jit)
        install if jit != "none" && !@jit && JitdashProbe.find_invalidations?
        sink.publish(:jitdash_jit_constant_invalidations, labels, (constant_invalidations unless jit == "none"))
        @named.each do |line|
          sink.publish(:jitdash_jit_invalidated_by, { **labels, culprit: line.culprit.to_s }, line.times)
        end
      end

      # @rbs (Symbol name) -> void
      def constant_added(name)
        rise = advance
        count("Defining the constant #{name}", rise) if rise&.cleared&.positive?
      end

      # A method's first definition throws code away once at most.
      # @rbs (Object owner, Symbol name) -> void
      def method_added_to(owner, name)
        return unless (rise = advance)&.discarded&.positive?

        @methods.clear if @methods.size > MOST_KEPT
        key = [IDENTITY.bind_call(owner), name]
        count("Redefining the method #{name}", rise) if @methods[key]
        @methods[key] = true
      end

      # @rbs [T] (String what) { () -> T } -> T
      def around(what)
        JitdashProbe.guard { advance }
        result = yield
        JitdashProbe.guard do
          rise = advance
          count(what, rise) if rise && (rise.cleared + rise.discarded).positive?
        end
        result
      end

      private

      # @rbs () -> void
      def install
        return unless RUBY_VERSION >= "3.3"

        @jit = JIT.active
        @counts = counts
        Module.prepend(Definitions)
        Object.include(SingletonDefinitions)
      end

      # Counts the caches of constants that were cleared and then needed again. YJIT's own count misses them
      # on Ruby 3.3, and from 3.4 it can stop at one, with the code left to the interpreter.
      # @rbs () -> Integer?
      def constant_invalidations
        now = RubyVM.stat.values_at(:constant_cache_invalidations, :constant_cache_misses)
        return unless now.all?

        @constant_invalidations = @caches ? @constant_invalidations + now.zip(@caches).map { |a, b| a - b }.min : 0
        @caches = now
        @constant_invalidations
      end

      # Returns how far the counters have risen since the last hook. Other Ractors may not touch them.
      # @rbs () -> Counts?
      def advance
        return unless Ractor.current == Ractor.main

        before = @counts
        (@counts = counts) - before
      end

      # @rbs () -> Counts
      def counts
        cleared = RubyVM.stat(:constant_cache_invalidations)
        return Counts.new(cleared, RubyVM::ZJIT.stats(:invalidation_time_ns), 0) if @jit == "zjit"
        return Counts.new(cleared, *RubyVM::YJIT.runtime_stats.values_at(*SIGNS)) unless COUNTED

        Counts.new(cleared, CAUSES.sum { |key| RubyVM::YJIT.runtime_stats(key) }, 0)
      end

      # @rbs (String what, Counts rise) -> void
      def count(what, rise)
        return unless (line = line_of(what)) && (line.culprit || !loading?)

        filled = RubyVM.stat(:constant_cache_misses)
        line.times += 1 if line.harms?(rise, filled, @proofs)
        line.proven = @proofs += 1 if rise.proof?
        line.filled = filled
        line.proofs = @proofs
        name_line(line, what) if line.times >= OFTEN
      end

      # @rbs (String what) -> Line?
      def line_of(what)
        @lines.keep_if { |_, line| line.culprit } if @lines.size > MOST_KEPT
        frame = Culprit.in_files(caller_locations(1, 14)).first
        @lines[[what, frame.path, frame.lineno]] ||= Line.new(0) if frame
      end

      # A file that is required is loaded once, so it is never blamed.
      # @rbs () -> bool
      def loading? = caller_locations.any? { |frame| LOADING.match?(frame.base_label) }

      # @rbs (Line line, String what) -> void
      def name_line(line, what)
        return if line.culprit || @named.size >= MOST_NAMED

        line.culprit = Culprit.new(what, caller_locations)
        @named += [line]
      end
    end
  end
end
