# frozen_string_literal: true

module JitdashProbe
  # QueueTime works out how long a request or a job waited, from a stamp that another program gave it.
  module QueueTime
    # Seconds. Further out, the stamp's clock is wrong or a visitor made the header up.
    MAX_SKEW = 1
    MAX_REQUEST_WAIT = 300

    class << self
      # Puma's wait for a slow client's body is not queueing.
      # @rbs (env env) -> Float?
      def of_request(env)
        stamp = env["HTTP_X_REQUEST_START"] || env["HTTP_X_QUEUE_START"]
        waited = since(stamp.delete_prefix("t=")) if stamp
        [waited - (env["puma.request_body_wait"].to_f / 1000), 0.0].max if waited && waited < MAX_REQUEST_WAIT
      end

      # A stamp is in seconds, milliseconds, microseconds or nanoseconds since 1970. Its size tells which.
      # @rbs ((String | Numeric | Time)? stamp) -> Float?
      def since(stamp)
        seconds = stamp.to_f
        return unless seconds > 1e9 && seconds < 1e20

        seconds /= 1000 while seconds > 1e11
        waited = Process.clock_gettime(Process::CLOCK_REALTIME) - seconds
        [waited, 0.0].max if waited > -MAX_SKEW
      end
    end
  end
end
