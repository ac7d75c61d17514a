# frozen_string_literal: true

module JitdashProbe
  # Timings holds a process's requests and jobs until they are published, so that they only pay for a push.
  class Timings
    MAX_QUEUED = 10_000 # further timings are dropped until the next publish, which comes every second

    # A kind of work: the label that names it, its statuses (the last is failure), and its metrics.
    Kind = Struct.new(:label, :statuses, :wall, :cpu, :queued, :total, :errors)
    REQUESTS = Kind.new(:route, %w[2xx 3xx 4xx 5xx], :jitdash_request_duration_seconds, :jitdash_request_cpu_seconds,
                        :jitdash_request_queue_seconds, :jitdash_requests_total, :jitdash_request_errors_total).freeze
    JOBS = Kind.new(:job_class, %w[ok failed], :jitdash_job_duration_seconds, :jitdash_job_cpu_seconds,
                    :jitdash_job_queue_seconds, :jitdash_jobs_total, :jitdash_job_errors_total).freeze

    attr_reader :count #: Integer -- of all that have come

    # @rbs (Integer status) -> String
    def self.status_class(status) = REQUESTS.statuses.fetch((status / 100) - 2, "5xx")

    # Every series has the labels of the worker's half, if the workers are split.
    # @rbs (_Sink sink, ?labels half) -> void
    def initialize(sink, half = {})
      @sink = sink
      @queue = Queue.new
      @count = 0
      @names = { route: Names.new(:route) { RailsRoutes.names }, job_class: Names.new(:job_class) { [] } }
      self.half = half
    end

    # @rbs (labels half) -> void
    def half=(half)
      @half = half
      @labels = { route: {}, job_class: {} }
    end

    # Takes the kind, the name, the status, and the seconds of wall time, CPU time and queueing.
    # @rbs ([Kind, String?, String, Float, Float, Float?] timing) -> void
    def <<(timing)
      @count += 1
      @queue << timing if @queue.size < MAX_QUEUED
    end

    # @rbs () -> void
    def publish
      timings = Array.new(@queue.size) { @queue.pop }.reject { |_, name| JitdashProbe.ignored.include?(name) }
      timings.group_by { |kind, _| kind.label }.each do |label, batch|
        reported = @names[label].report(batch.map { |_, name| name }.uniq)
        batch.each { |kind, name, *rest| observe(kind, labels(kind, reported[name]), rest) }
      end
    end

    # Returns the page with no more names than the limit allows.
    # @rbs (Page page) -> Page
    def limit_names(page) = @names.values.inject(page) { |limited, names| names.limit(limited) }

    private

    # @rbs (Kind kind, labels labels, [String, Float, Float, Float?] timing) -> void
    def observe(kind, labels, timing)
      status, wall, cpu, queued = timing
      @sink.publish(kind.wall, labels, wall)
      @sink.publish(kind.cpu, labels, cpu)
      @sink.publish(kind.queued, @half, queued) if queued
      @sink.publish(kind.total, { status: status, **@half }, 1)
      @sink.publish(kind.errors, labels, 1) if status == kind.statuses.last
    end

    # A name's errors start at 0 when it is first seen.
    # @rbs (Kind kind, String name) -> labels
    def labels(kind, name)
      @labels[kind.label][name] ||= { kind.label => name, **@half }.tap { |new| @sink.publish(kind.errors, new, 0) }
    end
  end
end
