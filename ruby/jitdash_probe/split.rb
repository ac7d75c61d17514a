# frozen_string_literal: true

module JitdashProbe
  # Split is the setting that a server's workers have agreed on: the last one that could be understood. It is kept in
  # their folder, so that a new worker follows it even while the file is broken or the feature flag is down.
  #
  # labelled is set once any worker has been given a JIT. changes are the times of the latest changes, this one last.
  Split = Struct.new(:share, :labelled, :changes)

  # How a split changes.
  class Split
    FILE = "split"
    # A callable that changes its answer more often than this would keep the workers restarting.
    MOST_CHANGES = 8
    PERIOD = 600 # seconds

    class << self
      # It outlives a folder that was cleaned away.
      # @rbs () -> Split?
      def current = @current = Directory.load(FILE) || @current

      # Whether the workers have, or may get, the label jit.
      # @rbs () -> bool
      def possible? = SplitSource.set? || !current.nil?

      # @rbs (Float time) -> bool
      def changed_since?(time) = current.then { |split| !split.nil? && split.id > time }

      # Makes a share the current one, and returns whether that is a change.
      # @rbs (Share share, bool from_flag) -> bool
      def agree(share, from_flag)
        last = current
        return false if last&.share == share

        changes = last ? last.recent_changes : []
        refuse_if_unsteady(changes, share) if from_flag
        JitdashProbe.guard { Fuse.fit } unless last
        @current = new(share, share.on? || last.to_h[:labelled], [*changes, JitdashProbe.now])
        JitdashProbe.guard { Directory.store(FILE, @current) } # a client gem carries a split without the folder
        true
      end

      private

      # @rbs (Array[Float] changes, Share share) -> void
      def refuse_if_unsteady(changes, share)
        return unless share.on? && changes.size >= MOST_CHANGES

        raise SplitProblem.new("callable_unsteady", "JitdashProbe.split has changed #{MOST_CHANGES} times in ten " \
                                                    "minutes, so for a while only off is followed")
      end
    end

    # The time of the last change. It differs even when a share is set to an earlier value again.
    # @rbs () -> Float
    def id = changes.last

    # @rbs () -> Array[Float]
    def recent_changes = changes.select { |time| JitdashProbe.now - time < PERIOD }

    # The slots that are to run the JIT now. A parent of other workers would pass it on to them.
    # @rbs (Integer workers) -> Array[Integer]
    def slots(workers)
      return [] if Fuse.blown(self)

      share.slots(workers).reject { |slot| slot.zero? && ForkingServer.parent_worker? }
    end

    # @rbs (Integer slot, Integer workers) -> Share::Part
    def part(slot, workers) = slots(workers).include?(slot) ? share.part : Share::BASELINE

    # Says how many workers the share covers.
    # @rbs (Integer workers) -> String
    def describe(workers)
      return "no worker is to run a JIT" if share == Share::OFF

      what = Share::JITS.include?(share.jit) ? "run #{share.jit.upcase}" : "be the candidate"
      why = ". Under fork_worker, worker 0 would pass it on to the others" if slots(workers) != share.slots(workers)
      "#{slots(workers).size} of #{workers} workers are to #{what}#{why}"
    end
  end
end
