# frozen_string_literal: true

module JitdashProbe
  # StartTime says when Ruby began, with a cold JIT. The kernel's start time will not do for a process that was not
  # forked: a hot restart runs a new Ruby in the old process. Such a process started when it loaded the probe.
  module StartTime
    class << self
      # @rbs () -> Float
      def of_process = Process.pid == JitdashProbe.loaded_in ? @loaded : forked_at

      # Without preloading, the server started when its first worker did. That one tells the later ones.
      # @rbs () -> Float
      def of_server
        return @loaded unless Server.loaded_in_fork?

        Directory.write_once("boot", (@booted || @loaded).to_s) unless Directory.read("boot")
        @booted = Float(Directory.read("boot"))
      end

      private

      # @rbs () -> Float
      def forked_at = (Time.now.to_f - (Linux.age || 0)).round(2)
    end

    @loaded = Server.loaded_in_fork? ? forked_at : Time.now.to_f.round(2)
  end
end
