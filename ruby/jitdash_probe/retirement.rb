# frozen_string_literal: true

module JitdashProbe
  # Retirement ends a worker whose part in the split has changed, when its turn comes and the others can spare it.
  # Hosts do not wait for each other. With Redmine 6 on four Puma workers and two cores, going from 100% to off
  # took 6 s with preloading and 34 s without.
  class Retirement
    DRAIN = 3 # seconds from a change to the first retirement, in which kept-alive connections end

    # @rbs (Seat seat, SplitStatus status) -> void
    def initialize(seat, status)
      @seat = seat
      @status = status
    end

    # @rbs () -> bool
    def begun? = @begun == true

    # Retires the worker if it is time, and returns whether it has to.
    # @rbs (Split split, Array[Seat] others, Integer workers) -> bool
    def consider(split, others, workers)
      @due = @seat.outdated?(split, workers) ? @due || (JitdashProbe.now + DRAIN) : nil
      free = !@status.problem(:turn, hindrance(split, others))
      ForkingServer.stopping_soon(free && (@due || about_to_fork?(split, others, workers)))
      retire(split) if free && time_is_up?
      !@due.nil?
    end

    private

    # @rbs () -> bool
    def time_is_up? = !@due.nil? && JitdashProbe.now >= @due && @seat.accepting

    # Under fork_worker, worker 0 stops for a moment whenever it forks another.
    # @rbs (Split split, Array[Seat] others, Integer workers) -> bool
    def about_to_fork?(split, others, workers)
      @seat.slot.zero? && ForkingServer.parent_worker? &&
        others.any? { |seat| seat.slot < workers && (seat.turn || seat.outdated?(split, workers)) }
    end

    # @rbs (Split split, Array[Seat] others) -> SplitProblem?
    def hindrance(split, others)
      if ForkingServer.workers == 1 && others.empty?
        SplitProblem.new("one_worker", "the only worker can neither be split nor retire. Set WEB_CONCURRENCY=2")
      elsif @due
        obstacle(others.find { |seat| seat.lost?(split) })
      end
    end

    # @rbs (Seat? lost) -> SplitProblem?
    def obstacle(lost)
      if !ForkingServer.known?
        SplitProblem.new("unknown_server", "only the workers of Puma, Unicorn and pitchfork can retire. Restart them")
      elsif lost
        SplitProblem.new("no_successor", "worker #{lost.slot} retired and no other has come up in its place, so no " \
                                         "more will retire until one does, or the setting is changed")
      end
    end

    # The exit is noted as clean beforehand: if the server kills a worker that is slow to stop, that is no crash.
    # @rbs (Split split) -> void
    def retire(split)
      Directory.exclusively { @begun = @seat.take_turn(split) }
      return unless begun?

      JitdashProbe.guard { JitdashProbe.current&.expect_exit }
      ForkingServer.retire
    end
  end
end
