# frozen_string_literal: true

# The probe's own errors never reach the application.
module JitdashProbe
  MAX_WARNINGS = 5 # from one line of code, whose error may have another message each time
  @warned = {}

  class << self
    # Runs a block, and turns an error into a warning.
    # @rbs [T] () { () -> T } -> T?
    def guard
      yield
    rescue StandardError, ScriptError => e
      warn_of(e)
    end

    # @rbs (Exception error) -> nil
    def warn_of(error) = warn_once("#{error.class}: #{error.message}", from: error.backtrace&.first)

    # Prints a warning on stderr, unless this process or its parent already has.
    # @rbs (String text, ?from: String?) -> nil
    def warn_once(text, from: text)
      earlier = @warned[from] ||= []
      return if earlier.include?(text) || earlier.size >= MAX_WARNINGS

      earlier << text
      warn("jitdash probe: #{text}")
    rescue StandardError
      nil
    end

    # Prints advice on the setup, from only one of a server's processes.
    # It is given again on another occasion.
    # @rbs (String text, ?occasion: untyped) -> nil
    def advise(text, occasion: nil)
      key = "#{text}#{occasion}"
      return if @warned.key?(key)

      @warned[key] = []
      warn_once(text, from: key) if !Server.forked? || Directory.write_once("#{key.hash.abs}.advice", "")
    rescue SystemCallError
      warn_once(text, from: key)
    end

    # Seconds on a clock that never jumps, and that all the processes of a host share.
    # @rbs () -> Float
    def now = Process.clock_gettime(Process::CLOCK_MONOTONIC)

    # Runs a block in a thread of the probe's.
    # @rbs () { () -> void } -> Thread
    def background(&work)
      thread = Thread.new { guard(&work) }
      thread.name = "jitdash probe"
      # Puma warns of threads that exist before a fork, unless they say this.
      thread.thread_variable_set(:fork_safe, true)
      thread
    end
  end
end
