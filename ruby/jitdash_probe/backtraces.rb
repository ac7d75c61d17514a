# frozen_string_literal: true

module JitdashProbe
  # Backtraces keeps the probe's frames out of the application's log.
  # An error tracker that reads an exception's backtrace itself still sees them, as it sees any middleware's.
  module Backtraces
    # The probe's folder, or its one file.
    SOURCE = __FILE__.delete_suffix("backtraces.rb")
    SIDEKIQ_CHAIN = "/sidekiq/middleware/chain.rb"

    # Cleaner is prepended to Rails's backtrace cleaner. Rails logs the application's frames, or the gems'
    # if there are none. It would take a probe in config/ for the application, and hide the gem that raised.
    module Cleaner
      # @rbs (Array[untyped] backtrace, *untyped) -> Array[String]
      def clean(backtrace, *kind) = super(backtrace && Backtraces.without_probe(backtrace), *kind)

      # @rbs (Array[untyped] backtrace, *untyped) -> Array[String]
      def filter(backtrace, *kind) = clean(backtrace, *kind)

      # @rbs (untyped frame, *untyped) -> String?
      def clean_frame(frame, *kind) = (super unless frame.to_s.start_with?(SOURCE))
    end

    # Sidekiq puts a frame of its own on either side of each middleware's.
    # @rbs [T] (Array[T] frames) -> Array[T]
    def self.without_probe(frames)
      ours = frames.each_index.select { |at| frames[at].to_s.start_with?(SOURCE) }
      beside = ours.flat_map { |at| [at - 1, at + 1] }.select { |at| frames[at].to_s.include?(SIDEKIQ_CHAIN) }
      frames.values_at(*(frames.each_index.to_a - ours - beside))
    end
  end
end
