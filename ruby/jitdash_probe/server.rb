# frozen_string_literal: true

module JitdashProbe
  # Server works out this process's place in a forking server, mostly from the title that the server gave it:
  # "puma: cluster worker 2: 4711", "unicorn worker[2]", "pitchfork (gen:1) worker[2]" or "pitchfork (gen:1) mold".
  module Server
    Title = Struct.new(:role, :slot, :generation, :master_pid)
    # What a master has said of itself, for its workers to inherit. It publishes only if it has a client.
    Master = Struct.new(:pid, :sees_deaths, :publishes)

    PROGRAM = %r{(?:\A|/)(?:puma|unicorn|pitchfork)[^/ ]*(?: |\z)}

    @loaded_in_fork = Linux.forked?

    class << self
      attr_accessor :known_master #: Master?

      # @rbs () -> bool
      def loaded? = %i[Puma Unicorn Pitchfork].any? { |name| Object.const_defined?(name) }

      # Whether this process was started as a web server. A console or a task loads the server's gem too.
      # @rbs () -> bool
      def web? = @web ||= !defined?(Rails::Server).nil? || PROGRAM.match?($PROGRAM_NAME.b)

      # @rbs () -> bool?
      def loaded_in_fork? = @loaded_in_fork

      # Whether other processes may serve the same application beside this one.
      # @rbs () -> bool
      def forked? = child? || @loaded_in_fork || (loaded? && !title.nil?)

      # Returns the role, the slot and the refork generation.
      # @rbs (String role) -> [String, String, Integer?]
      def place(role) = title&.to_a&.first(3) || [role, untitled_slot, nil]

      # Returns nil where no master is known for sure: a daemon is forked too, and its parent is init.
      # @rbs () -> Integer?
      def master_pid
        parent = Process.ppid
        named = title if forked?
        return named.master_pid || parent if named

        parent if [JitdashProbe.loaded_in, known_master&.pid].include?(parent)
      end

      # The process that the others were forked from. Under Puma, Solid Queue's workers are its grandchildren.
      # @rbs () -> Integer?
      def root_pid = title || !child? ? master_pid : JitdashProbe.loaded_in

      # Whether a crash of any process that does this host's work would be seen. That of a web server with
      # no workers would not, so the job workers that are forked from it cannot say that there was none.
      # @rbs (String role) -> bool
      def supervised?(role) = !master_pid.nil? && (role == "worker" || (role == "job" && !web?))

      # A master does not know a worker's half. Nor does it see its grandchildren end: job workers, or under
      # Puma's fork_worker the children of worker 0.
      # @rbs (String role) -> bool?
      def counted_by_master?(role)
        return false if known_master.nil? || Split.possible? || %w[job supervisor].include?(role)

        known_master.sees_deaths && known_master.publishes && [nil, Process.ppid].include?(title&.master_pid)
      end

      # A child that the application forks keeps the worker's title, and is no worker.
      # @rbs () -> Title?
      def title = read_title.then { |own| own unless own == @inherited_title }

      # @rbs () -> void
      def after_fork = (@inherited_title = read_title)

      private

      # @rbs () -> bool
      def child? = Process.pid != JitdashProbe.loaded_in

      # A process that loaded the probe after a fork may be a lone daemon, whose every pid a client would remember.
      # @rbs () -> String
      def untitled_slot = child? || (@loaded_in_fork && !Sinks.external?) ? "pid#{Process.pid}" : "0"

      # @rbs () -> Title?
      def read_title
        text = "#{Linux.read("cmdline")} #{$PROGRAM_NAME.b}".force_encoding("UTF-8").scrub
        generation = text[/\(gen:(\d+)\)/, 1]&.to_i
        return Title.new("mold", "mold", generation) if text.match?(/\(gen:\d+\) mold/)

        slot, master = text.match(/worker[ \[](\d+)(?:: (\d+))?/)&.captures
        Title.new("worker", slot, generation, master&.to_i) if slot
      end
    end
  end
end
