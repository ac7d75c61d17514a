# frozen_string_literal: true

module JitdashProbe
  # SplitStatus tells how a worker's split stands: in words on stderr, once for the server, and in gauges for jitdash.
  class SplitStatus
    JOBS_ARE_NOT_SPLIT = "job processes are not split: JITDASH_SPLIT is for the workers of Puma, Unicorn or " \
                         "pitchfork. To compare jobs, turn the JIT on in some of their processes"

    # @rbs () -> void
    def initialize
      @problems = {}
      @published = {}
    end

    # Notes the problem of some kind, or that there is none now, and returns it.
    # @rbs (Symbol kind, SplitProblem? problem) -> SplitProblem?
    def problem(kind, problem)
      return problem if problem&.message == @problems[kind]&.message

      @problems = { **@problems, kind => problem }
      JitdashProbe.advise(problem.message, occasion: Split.current&.id) if problem
      problem
    end

    # Says what a new setting comes to. A server that starts with half, or with none, has nothing to explain.
    # @rbs (String origin, Integer workers, bool first) -> void
    def announce(origin, workers, first)
      split = Split.current
      return if first && origin != SplitSource::FILE && [0, Share::HALF].include?(split.share.percent)

      JitdashProbe.advise("#{origin} is #{split.share}: #{split.describe(workers)}", occasion: split.changes[-2])
    end

    # Takes over from the slot's last worker, whose gauges a client gem may still have.
    # @rbs (Seat last, switched: bool) -> void
    def succeed(last, switched:)
      @switched = switched
      @published = last.gauges.to_h { |gauge| [gauge, nil] }
      @last_labels = last.gauges.dig(0, 1)&.slice(*PROCESS, :jit)
    end

    # Publishes what has changed, and returns the names and labels of all that stands.
    # @rbs (_Sink sink, labels labels) -> Array[[Symbol, labels]]
    def publish_to(sink, labels)
      Readings.withdraw(sink, @last_labels) if @last_labels && @last_labels != labels
      @last_labels = nil
      standing = gauges.to_h { |name, own, value| [[name, { **labels, **own }], value] }
      (@published.keys - standing.keys).each { |name, old| sink.publish(name, old, nil) }
      standing.each { |gauge, value| sink.publish(*gauge, value) if @published[gauge] != value }
      (@published = standing).keys
    end

    private

    # @rbs () -> Array[[Symbol, labels, Numeric]]
    def gauges
      problems = @problems.values.compact.map { |problem| [:jitdash_split_problem, { problem: problem.code }, 1] }
      return problems unless (split = Split.current)

      fuse = Fuse.blown(split) || Fuse::INTACT
      [*problems, [:jitdash_split_info, { setting: split.share.to_s }, 1],
       [:jitdash_split_switched, {}, @switched ? 1 : 0],
       [:jitdash_fuse_blown_time_seconds, { location: fuse.location }, fuse.time]]
    end
  end
end
