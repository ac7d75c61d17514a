# frozen_string_literal: true

module JitdashProbe
  # Linux reads what /proc tells of a process. Elsewhere the answers are nil.
  module Linux
    TICKS = 100.0 # in a second
    FORKED_WITHOUT_EXEC = 0x40

    # What /proc/PID/stat says. The CPU time is in seconds, and the start in ticks since the machine booted.
    Stat = Struct.new(:state, :flags, :cpu, :start)

    class << self
      # @rbs (String name, ?(Integer | String) pid) -> String?
      def read(name, pid = "self")
        File.binread("/proc/#{pid}/#{name}")
      rescue SystemCallError
        nil
      end

      # @rbs (?(Integer | String) pid) -> Hash[Symbol, Integer?]
      def memory(pid = "self")
        text = read("smaps_rollup", pid) || read("status", pid) || ""
        { jitdash_process_pss_bytes: /^Pss: +(\d+)/, jitdash_process_rss_bytes: /^(?:Rss|VmRSS):\s+(\d+)/ }
          .transform_values { |pattern| text[pattern, 1]&.then { |kib| kib.to_i * 1024 } }
      end

      # @rbs (?(Integer | String) pid) -> Stat?
      def stat(pid = "self")
        fields = read("stat", pid)&.rpartition(")")&.last&.split
        return unless fields && fields.size > 19

        flags, user, system, start = fields.values_at(6, 11, 12, 19).map(&:to_i)
        Stat.new(fields.first, flags, (user + system) / TICKS, start)
      end

      # Seconds since this process started.
      # @rbs () -> Float?
      def age = stat&.then { |own| [Process.clock_gettime(Process::CLOCK_BOOTTIME) - (own.start / TICKS), 0].max }

      # @rbs () -> bool?
      def forked? = stat&.flags&.anybits?(FORKED_WITHOUT_EXEC)
    end
  end
end
