# frozen_string_literal: true

module JitdashProbe
  # Fuse takes the JIT from a host whose JIT workers keep crashing while the others do not, until the setting changes.
  module Fuse
    FILE = "fuse"
    LIMIT = 3 # crashes
    PERIOD = 600 # seconds

    Crash = Struct.new(:time, :jit, :location)
    # The time is since the epoch. The location is "file:line", or "unknown".
    Blown = Struct.new(:split_id, :time, :location)
    INTACT = Blown.new(nil, 0, "none").freeze
    State = Struct.new(:reports, :crashes, :blown)

    class << self
      # Begins to watch, so that no crash report from before now is taken for a worker's.
      # @rbs () -> void
      def fit = Directory.store(FILE, @state = State.new(CrashReports.from_now, []))

      # @rbs (Split split) -> Blown?
      def blown(split) = state&.blown&.then { |blown| blown if blown.split_id == split.id }

      # Counts the crash of a worker that had this label. The caller holds the directory's lock.
      # @rbs (Integer pid, String label) -> void
      def crashed(pid, label)
        return unless (split = Split.current) && (now = state) && !blown(split)

        crashes = now.crashes.select { |earlier| JitdashProbe.now - earlier.time < PERIOD }
        now.crashes = crashes << Crash.new(JitdashProbe.now, Share::JITS.include?(label), now.reports.location(pid))
        blow(now, split) if jit_to_blame?(crashes, split.share)
        Directory.store(FILE, now)
      end

      private

      # @rbs () -> State?
      def state = @state = Directory.load(FILE) || @state

      # Each crash of the others raises the limit, so that a stray one cannot hide a crash loop. It counts for more
      # where they are the fewer.
      # @rbs (Array[Crash] crashes, Share share) -> bool
      def jit_to_blame?(crashes, share)
        with, without = crashes.partition(&:jit).map(&:size)
        outnumbered = [share.percent.fdiv([100 - share.percent, 10].max), 1].max
        crashes.last.jit && share.on? && with >= LIMIT * (1 + (without * outnumbered))
      end

      # @rbs (State state, Split split) -> void
      def blow(state, split)
        crashes = state.crashes.select(&:jit)
        location, = crashes.filter_map(&:location).reverse.tally.max_by(&:last)
        state.blown = Blown.new(split.id, Time.now.to_f.round(2), location || "unknown")
        state.crashes = []
        JitdashProbe.advise("the fuse has blown: workers with the JIT crashed #{crashes.size} times in ten minutes" \
                            "#{", at #{location}" if location}. None is to run it until the setting is changed",
                            occasion: split.id)
      end
    end
  end
end
