# frozen_string_literal: true

module JitdashProbe
  # SharedPage speaks for every process of a server. Each saves its own metrics to a file, and the page is the
  # sum of those files and of an archive, to which the counters of workers that have ended are moved.
  # A lone process writes no file.
  class SharedPage < Page
    EXTENSION = ".page"
    ARCHIVE = "archive"
    MASTER = { worker: "master", role: "master" }.freeze
    REMEMBERED = 1000 # names of archived workers, so that a file caught on its way there is added once

    class << self
      # Moves an ended worker's counters to the archive. The caller holds the directory's lock.
      # @rbs (String name) -> void
      def archive(name)
        return unless (series = Directory.load(name + EXTENSION))

        names, archived = read_archive
        unless names.include?(name)
          total = Page.new.merge(archived).merge(lasting(series))
          Directory.store(ARCHIVE, [[*names, name].last(REMEMBERED), total.dump])
        end
        Directory.delete(name + EXTENSION)
      end

      # Returns what each process has saved, by its name, after the archive. The archive is read last: a
      # file that has gone by then is in it. The youngest process comes last, so that its gauges win.
      # @rbs () -> Hash[String, series]
      def saved
        names = Directory.names(EXTENSION).sort_by { |name| name[/\d+\z/].to_i }
        files = names.to_h { |name| [name, Directory.load(name + EXTENSION)] }.compact
        archived_names, archived = read_archive
        { ARCHIVE => archived, **files.except(*archived_names) }
      end

      private

      # Gauges end with their process, and so does all that is labelled with its pid.
      # @rbs (series series) -> series
      def lasting(series)
        series.reject { |name, _| METRICS.dig(name, 0) == :gauge }
              .transform_values { |values| values.reject { |labels, _| labels[:worker]&.start_with?("pid") } }
      end

      # @rbs () -> [Array[String], series]
      def read_archive
        names, page = Directory.load(ARCHIVE)
        names ? [names, unmarshal(page)] : [[], {}]
      end

      # @rbs (String bytes) -> untyped
      def unmarshal(bytes) = Marshal.load(bytes) # rubocop:disable Security/MarshalLoad -- only this user writes there
    end

    # @rbs () -> void
    def initialize
      super
      @file = Roster.own_name + EXTENSION
    end

    # @rbs (Symbol name, labels labels, Numeric? value) -> void
    def publish(name, labels, value)
      super
      @changed = true
    end

    # @rbs () -> void
    def save
      return unless @changed && (@shared ||= Directory.shared?)

      Directory.write(@file, dump)
      @changed = false
    end

    # Only what is saved is shown, so that no other worker can answer with less.
    # @rbs () -> Page
    def whole
      return super unless @shared

      saved = SharedPage.saved
      [*saved.values, master_series(saved.keys.map(&:to_i))].inject(Page.new, :merge)
    end

    private

    # A master that reports nothing itself is read from /proc. It has no PSS if it runs as another user.
    # @rbs (Array[Integer] reporting) -> series
    def master_series(reporting)
      pid = Server.root_pid
      stat = Linux.stat(pid) if pid && !reporting.include?(pid)
      return {} unless stat

      readings = Linux.memory(pid).merge(jitdash_process_cpu_seconds_total: stat.cpu,
                                         jitdash_process_start_time_seconds: StartTime.of_server)
      readings.compact.transform_values { |value| { MASTER => value } }
    end
  end
end
