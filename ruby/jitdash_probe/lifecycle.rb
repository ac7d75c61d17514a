# frozen_string_literal: true

# Each process has one Reporter. These methods start it, and say what the process is.
module JitdashProbe
  @lock = Mutex.new
  @loaded_in = Process.pid

  class << self
    attr_reader :loaded_in #: Integer -- the pid of the process that loaded the probe

    # Reports this process as the master. Pass counts_deaths only if worker_exited will be called.
    # @rbs (?counts_deaths: bool) -> void
    def master(counts_deaths: false)
      return if disabled?

      guard do
        become_master(counts_deaths)
        master_reporter&.expect(:jitdash_worker_deaths_total, :signal, counts_deaths ? CRASHES : [])
      end
    end

    # Reports this process as the worker in a slot, which its successor will reuse.
    # @rbs (Integer | String slot, ?Integer? generation) -> void
    def worker(slot, generation = nil) = guard { start("worker", slot.to_s, generation) unless disabled? }

    # Counts a worker's death, in the master. One that is on the roster is counted from there, with its half.
    # @rbs (Process::Status status) -> void
    def worker_exited(status)
      guard do
        next if disabled? || !status.signaled?

        signal = Signal.signame(status.termsig) || "other"
        master_reporter&.died(signal) unless Roster.note_signal(status.pid, signal) || split?
      end
    end

    # Returns the reporter of a process that answers requests.
    # @rbs () -> Reporter
    def reporter = @serving_in == Process.pid ? @reporter : begin_serving

    # Returns the reporter of a process that runs jobs, which may be a web worker too.
    # @rbs () -> Reporter
    def job_reporter = current || start(*Server.place("job"))

    # Starts this process's reporter, unless it has one.
    # @rbs (String role, String slot, ?Integer? generation) -> Reporter
    def start(role, slot, generation = nil)
      @lock.synchronize { current || (@reporter = Reporter.new(Sinks.choose, role, slot, generation)) }
    end

    # Starts a worker that has had no request yet, so that the page has its memory. A client is
    # left alone until the first request, when the application has surely configured it.
    # @rbs () -> void
    def start_idle = guard { start(*Server.place("worker")) unless Sinks.external? }

    # Publishes what is queued.
    # @rbs () -> void
    def flush = guard { current&.flush }

    # Publishes the last requests of a process that is about to exit. An unclean exit is a crash.
    # @rbs (?clean: bool) -> void
    def finish(clean: true) = guard { current&.finish(clean) }

    # A forked child leaves its parent's reporter alone, with all that it had queued.
    # @rbs () -> Reporter?
    def current = (@reporter if @reporter&.pid == Process.pid)

    private

    # @rbs () -> bool
    def split? = !(split || Split.current).nil?

    # A reporter that began before the first request may have guessed the role or the client wrongly.
    # @rbs () -> Reporter
    def begin_serving
      @lock.synchronize do
        if current && @serving_in != Process.pid && (current.role == "job" || Sinks.outdated?(current.sink))
          current.stop
          @reporter = nil
        end
        Sinks.warn_of_unshared_store
        Access.advise_token
        @reporter = current || Reporter.new(Sinks.choose, *Server.place("worker"))
        @serving_in = Process.pid
        @reporter
      end
    end

    # @rbs (bool counts_deaths) -> void
    def become_master(counts_deaths)
      Server.known_master = Server::Master.new(Process.pid, counts_deaths, Sinks.external?)
    end

    # The probe's own page needs no reporter in the master: a worker reads the master's figures from /proc.
    # @rbs () -> Reporter?
    def master_reporter
      Sinks.warn_of_unshared_store
      start("master", "master") if Sinks.external?
    end
  end
end
