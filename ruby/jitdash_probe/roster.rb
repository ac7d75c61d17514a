# frozen_string_literal: true

module JitdashProbe
  # Roster keeps a file for each worker of a server, so that the others see when one is gone. The file holds the cause
  # to count and the worker's half. A worker that exits cleanly empties it. A master may put the signal in.
  # A crash is counted within a second, or when the only worker's successor has booted. That includes a worker that
  # the server kills because it hangs. A worker that crashes while the application boots has no file yet.
  class Roster
    ENTRY = ".worker"
    UNKNOWN = "unknown"
    RENEWAL = 60 # seconds between rewrites of an entry, which show that the folder is in use

    class << self
      # A process's name is its pid and its start, since pids are reused.
      # @rbs () -> String
      def own_name = "#{Process.pid}-#{Linux.stat&.start || Time.now.to_i}"

      # The causes of death that may be counted.
      # @rbs () -> Array[String]
      def causes = [*(CRASHES if Server.known_master&.sees_deaths), UNKNOWN]

      # Returns a worker's cause of death and its half, or nil if it is not on the roster.
      # @rbs (String name) -> Array[String]?
      def entry(name) = Directory.read(name + ENTRY)&.force_encoding("UTF-8")&.split

      # Returns whether the process was on the roster.
      # @rbs (Integer pid, String signal) -> bool
      def note_signal(pid, signal)
        return false unless (name = Directory.names(ENTRY).find { |each| each.to_i == pid })

        # Under the lock, the entry cannot be removed and then come back to be counted again.
        Directory.exclusively do
          cause, half = entry(name)
          Directory.write(name + ENTRY, "#{signal} #{half}") if cause
        end
        true
      end

      # @rbs (String name) -> bool
      def running?(name)
        pid, start = name.split("-").map(&:to_i)
        stat = Linux.stat(pid)
        stat ? stat.start == start && stat.state != "Z" : Process.kill(0, pid).positive?
      rescue Errno::ESRCH, Errno::EPERM
        false
      end
    end

    # @rbs () -> void
    def initialize
      @name = Roster.own_name
      @lock = Mutex.new
    end

    # @rbs (labels half) -> void
    def join(half)
      @entry = "#{UNKNOWN} #{half[:jit]}"
      renew
    end

    # @rbs () -> void
    def note_clean_exit
      @lock.synchronize do
        @entry = ""
        Directory.empty(@name + ENTRY)
      end
    end

    # Yields each worker that has ended, with the cause and its half if it crashed. Only one process is told of each.
    # @rbs () { (String name, String? cause, labels half) -> void } -> void
    def remove_ended(&report)
      names = Directory.names(ENTRY)
      renew if @renewed && (JitdashProbe.now - @renewed > RENEWAL || !names.include?(@name))
      ended = (names | Directory.names(SharedPage::EXTENSION)).reject { |name| Roster.running?(name) }
      Directory.exclusively { ended.each { |name| remove(name, &report) } } unless ended.empty?
    end

    private

    # @rbs (String name) { (String name, String? cause, labels half) -> void } -> void
    def remove(name)
      cause, half = Roster.entry(name)
      yield name, cause, { jit: half }.compact
      [name + ENTRY, "#{name.to_i}.draft"].each { |file| Directory.delete(file) }
    end

    # @rbs () -> void
    def renew
      @renewed = JitdashProbe.now
      @lock.synchronize { Directory.write(@name + ENTRY, @entry) }
      Directory.tidy
    end
  end
end
