# frozen_string_literal: true

module JitdashProbe
  # Switch keeps one worker in line with the split. A JIT cannot be turned off, so a worker takes its part when it
  # starts, and retires when that part has changed. Until a split is set, it only looks for the file.
  class Switch
    PAUSE = 1 # seconds between ticks
    SHORT_PAUSE = 0.2 # the same during a change
    BOOT_WAIT = 2 # seconds that a server's first workers wait for a callable

    attr_reader :half #: labels -- of this worker's series; none without a split

    # A worker has one, even if its reporter is replaced. Other processes have none.
    # @rbs (String role, String slot) -> Switch?
    def self.for(role, slot)
      JitdashProbe.advise(SplitStatus::JOBS_ARE_NOT_SPLIT) if role == "job" && JitdashProbe.split
      return unless role == "worker"

      @own = [Process.pid, new(slot)] unless @own&.first == Process.pid
      @own.last
    end

    # @rbs (String slot) -> void
    def initialize(slot)
      @slot = Integer(slot, 10, exception: false)
      @source = SplitSource.new
      @status = SplitStatus.new
      @half = {}
      JitdashProbe.guard { watch(booting: true) }
    end

    # Takes a seat once there is a split. The reporter calls it every second.
    # @rbs (?booting: bool) -> void
    def watch(booting: false)
      return if @seat || !may_begin?

      last, @seat = Seat.take(@slot)
      @retirement = Retirement.new(@seat, @status)
      JitdashProbe.guard { begin_with(last) } if booting
      JitdashProbe.background { sleep(JitdashProbe.guard { tick } || PAUSE) until @retirement.begun? }
    end

    # @rbs (_Sink sink, labels labels) -> void
    def publish_to(sink, labels)
      gauges = @status.publish_to(sink, labels)
      @seat&.gauges = gauges
    end

    private

    # @rbs () -> bool
    def may_begin?
      set = Split.possible?
      @status.problem(:server, (obstacle if set)).nil? && set
    end

    # @rbs () -> SplitProblem?
    def obstacle
      if JIT.active != "none" && !Share::JITS.include?(@half[:jit])
        SplitProblem.new("jit_on_at_boot", "the workers are not split: #{JIT.active.upcase} is already on in all of " \
                                           "them, and cannot be turned off. Rails 7.2 and later do that unless " \
                                           "config.yjit = false; so do RUBY_YJIT_ENABLE, --yjit, and any of its " \
                                           "options in RUBYOPT without --yjit-disable")
      elsif !Server.forked? || @slot.nil?
        SplitProblem.new("no_workers", "the workers are not split: the server has no workers. Set WEB_CONCURRENCY=2")
      end
    end

    # Takes the worker's part, after the last in its slot.
    # @rbs (Seat? last) -> void
    def begin_with(last)
      JitdashProbe.guard { lead(wait: Split.current ? 0 : BOOT_WAIT) }
      return unless (split = Split.current)

      @seat.part = part = split.part(@slot, @seat.workers)
      @status.succeed(last, switched: !last.turn.nil? || last.part != part) if last
      @half = { jit: part.start } if split.labelled
    end

    # Reads the setting for all of the workers, so that a feature flag is asked once for each host.
    # @rbs (?wait: Numeric) -> void
    def lead(wait: 0)
      first = Split.current.nil?
      share = @source.read(wait: wait)
      @status.announce(@source.origin, @seat.workers, first) if share && Split.agree(share, @source.flag?)
      @status.problem(:setting, nil)
    rescue SplitProblem => e
      @status.problem(:setting, SplitProblem.new(e.code, "#{e.message}. The workers stay as they are"))
    end

    # Returns the seconds until the next.
    # @rbs () -> Numeric
    def tick
      @seat.renew(JitdashProbe.current&.timings&.count)
      seats = Seat.all
      leader = Seat.leader(seats) || @seat
      leader.name == @seat.name ? lead : @status.problem(:setting, nil)
      follow(seats.reject { |seat| seat.slot == @slot }, leader.workers) ? SHORT_PAUSE : PAUSE
    end

    # Returns whether a change is under way.
    # @rbs (Array[Seat] others, Integer workers) -> bool
    def follow(others, workers)
      return false if (split = Split.current).nil? || @status.problem(:server, obstacle)

      outdated = @retirement.consider(split, others, workers)
      label_as_baseline if split.labelled && !outdated
      outdated || !@seat.accepting
    end

    # A worker that began before the split need not retire for a label alone.
    # @rbs () -> void
    def label_as_baseline = (JitdashProbe.current&.relabel(@half = { jit: "none" }) if @half.empty?)
  end
end
