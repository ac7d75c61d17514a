# frozen_string_literal: true

# The probe's own errors never reach the application.
module JitdashProbe
  @warned = {}

  class << self
    # Runs a block, and turns an error into a warning.
    # @rbs [T] () { () -> T } -> T?
    def guard
      yield
    rescue StandardError, ScriptError => e
      warn_once(e.class, "#{e.class}: #{e.message}")
    end

    # @rbs (Object key, String text) -> nil
    def warn_once(key, text)
      warn("jitdash probe: #{text}") unless @warned[key]
      @warned[key] = true
      nil
    rescue StandardError
      nil
    end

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
