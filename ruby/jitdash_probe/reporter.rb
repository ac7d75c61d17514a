# frozen_string_literal: true

module JitdashProbe
  # Reporter publishes one process's timings and readings, from a thread of its own.
  class Reporter
    attr_reader :pid #: Integer
    attr_reader :role #: String
    attr_reader :sink #: _Sink
    attr_reader :timings #: Timings

    # @rbs (_Sink sink, String role, String slot, Integer? generation) -> void
    def initialize(sink, role, slot, generation)
      @pid = Process.pid
      @sink = sink
      @role = role
      @lock = Mutex.new
      @roster = Roster.new unless role == "master" || JitdashProbe.sink
      @timings = Timings.new(sink, @half = join_split(slot))
      @readings = Readings.new(@labels = { worker: slot, role: role, **@half }, @generation = generation)
      @listener = Listener.new(self) if JitdashProbe.port && page? && role != "mold"
      JitdashProbe.guard { begin_counting }
      Hooks.finish_at_exit
      @thread = JitdashProbe.background { run }
    end

    # Upgraded and hijacked connections, with a status below 200, are not requests to time.
    # @rbs (String? route, Integer status, Float wall, Float cpu, ?Float? queued) -> void
    def record(route, status, wall, cpu, queued = nil)
      @timings << [Timings::REQUESTS, route, Timings.status_class(status), wall, cpu, queued] if status >= 200
    end

    # @rbs (String? name, String status, Float wall, Float cpu, Float? queued) -> void
    def record_job(name, status, wall, cpu, queued) = @timings << [Timings::JOBS, name, status, wall, cpu, queued]

    # Starts counters at 0, so that Prometheus sees their first increase.
    # @rbs (Symbol name, Symbol label, Array[String] values) -> void
    def expect(name, label, values)
      @lock.synchronize { values.each { |value| @sink.publish(name, { label => value, **@half }, 0) } }
    end

    # Counts another process's death, against the half that it was in.
    # @rbs (String signal, ?labels half) -> void
    def died(signal, half = {})
      @lock.synchronize { @sink.publish(:jitdash_worker_deaths_total, { signal: signal, **half }, 1) }
    end

    # @rbs () -> void
    def flush
      @lock.synchronize do
        @timings.publish
        @readings.publish_changes_to(@sink)
        @switch&.publish_to(@sink, @labels)
        @sink.save if @sink.is_a?(SharedPage)
      end
    end

    # @rbs (?bool clean) -> void
    def finish(clean = true) # rubocop:disable Style/OptionalBooleanParameter
      JitdashProbe.guard { expect_exit } if clean
      flush
      @sink.drain if @sink.is_a?(ExporterSink)
    end

    # However this process ends from now on, it has not crashed.
    # @rbs () -> void
    def expect_exit = @roster&.note_clean_exit

    # Puts a running worker in a half, when a split begins.
    # @rbs (labels half) -> void
    def relabel(half)
      @lock.synchronize do
        Readings.withdraw(@sink, @labels)
        @timings.half = @half = half
        (@readings = Readings.new(@labels = { **@labels, **half }, @generation)).publish_to(@sink)
      end
      begin_counting
    end

    # Makes way for another reporter in this process.
    # @rbs () -> void
    def stop
      @lock.synchronize { @thread.kill }
      release_port
    end

    # @rbs () -> void
    def release_port = @listener&.close

    # Whether the metrics are on the probe's own page, and not with a client gem.
    # @rbs () -> bool
    def page? = @sink.is_a?(Page)

    # Returns the text of the whole host's page.
    # @rbs () -> String
    def page
      check_roster
      read
      flush
      whole = @half.empty? ? @sink.whole : @sink.whole.without_unsplit
      @lock.synchronize { @timings.limit_names(whole) }.to_s
    end

    private

    # Returns the labels of this process's half. The crash of the slot's last worker may be the one to blow the fuse.
    # @rbs (String slot) -> labels
    def join_split(slot)
      JitdashProbe.guard { check_roster if role == "worker" && Split.current }
      (@switch = Switch.for(role, slot))&.half || {}
    end

    # @rbs () -> void
    def begin_counting
      expect(:jitdash_requests_total, :status, Timings::REQUESTS.statuses) if role == "worker"
      expect(:jitdash_jobs_total, :status, Timings::JOBS.statuses) if role == "job"
      enrol if @roster && Server.forked? && (page? || !Server.counted_by_master?(role))
    end

    # With no master to replace it, a worker does not claim that none has crashed: nobody might be left to tell.
    # @rbs () -> void
    def enrol
      expect(:jitdash_worker_deaths_total, :signal, Roster.causes) if Server.supervised?(role)
      @roster.join(@half)
      StartTime.of_server
    end

    # @rbs () -> void
    def run
      loop do
        JitdashProbe.guard { read }
        pauses = JitdashProbe.interval.ceil
        pauses.times do
          JitdashProbe.guard { @listener&.open }
          JitdashProbe.guard { check_roster }
          JitdashProbe.guard { @switch&.watch }
          JitdashProbe.guard { flush }
          sleep(JitdashProbe.interval.fdiv(pauses))
        end
      end
    end

    # @rbs () -> void
    def read = @lock.synchronize { @readings.publish_to(@sink) }

    # @rbs () -> void
    def check_roster
      @roster&.remove_ended do |name, cause, half|
        SharedPage.archive(name)
        died(cause, half) if cause
        JitdashProbe.guard { Fuse.crashed(name.to_i, half[:jit]) } if cause && half[:jit]
      end
    end
  end
end
