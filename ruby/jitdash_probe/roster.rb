# frozen_string_literal: true

module JitdashProbe
  # Roster keeps a file for each worker of a server, so that the others see when one is gone. A worker
  # writes in it that it is exiting cleanly. If it never did, it crashed, and a master may add the signal.
  class Roster
    ENTRY = ".worker"
    CLEAN = "clean"
    UNKNOWN = "unknown"
    RENEWAL = 60 # seconds between rewrites of an entry, which show that the folder is in use

    class << self
      # A process's name is its pid and its start, since pids are reused.
      # @rbs () -> String
      def own_name = "#{Process.pid}-#{Linux.stat&.start || Time.now.to_i}"

      # The causes of death that may be counted.
      # @rbs () -> Array[String]
      def causes = [*(CRASHES if Server.known_master&.sees_deaths), UNKNOWN]

      # Returns whether the process was on the roster.
      # @rbs (Integer pid, String signal) -> bool
      def note_signal(pid, signal)
        name = Directory.names(ENTRY).find { |entry| entry.to_i == pid }
        # Under the lock, the entry cannot be removed and then come back to be counted again.
        Directory.exclusively { Directory.write(name + ENTRY, signal) if Directory.read(name + ENTRY) } if name
        !name.nil?
      end
    end

    # @rbs () -> void
    def initialize
      @name = Roster.own_name
      @ending = ""
      @lock = Mutex.new
    end

    # @rbs () -> void
    def join
      @renewed = now
      write
      Directory.tidy
    end

    # @rbs () -> bool
    def joined? = !@renewed.nil?

    # @rbs () -> void
    def note_clean_exit
      @ending = CLEAN
      write if joined?
    end

    # Yields each worker that has ended, with the cause if it crashed. Only one process is told of each.
    # @rbs () { (String name, String? cause) -> void } -> void
    def remove_ended(&report)
      names = Directory.names(ENTRY)
      join if joined? && (now - @renewed > RENEWAL || !names.include?(@name))
      ended = names.reject { |name| running?(name) }
      Directory.exclusively { ended.each { |name| remove(name, &report) } } unless ended.empty?
    end

    private

    # @rbs () -> void
    def write = @lock.synchronize { Directory.write(@name + ENTRY, @ending) }

    # @rbs (String name) { (String name, String? cause) -> void } -> void
    def remove(name)
      return unless (ending = Directory.read(name + ENTRY)&.force_encoding("UTF-8"))

      yield name, { CLEAN => nil, "" => UNKNOWN }.fetch(ending, ending)
      Directory.delete(name + ENTRY)
    end

    # @rbs (String name) -> bool
    def running?(name)
      pid, start = name.split("-").map(&:to_i)
      stat = Linux.stat(pid)
      stat ? stat.start == start && stat.state != "Z" : Process.kill(0, pid).positive?
    rescue Errno::ESRCH, Errno::EPERM
      false
    end

    # @rbs () -> Float
    def now = Process.clock_gettime(Process::CLOCK_MONOTONIC)
  end
end
