# frozen_string_literal: true

module JitdashProbe
  # SharedPage speaks for every process of a server. Each saves its own metrics to a file, and the page is the
  # sum of those files and of an archive, to which the counters of workers that have ended are moved.
  class SharedPage < Page
    EXTENSION = ".page"
    ARCHIVE = "archive"
    MASTER = { worker: "master", role: "master" }.freeze
    REMEMBERED = 1000 # names of archived workers, so that a file caught on its way there is added once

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
      Directory.write(@file, dump) if @changed
      @changed = false
    end

    # Moves an ended worker's counters to the archive. The caller holds the directory's lock.
    # @rbs (String name) -> void
    def archive(name)
      names, archived = read_archive
      series = load_file(name + EXTENSION)
      if series && !names.include?(name)
        total = Page.new.merge(archived).merge(lasting(series))
        Directory.write(ARCHIVE, Marshal.dump([[*names, name].last(REMEMBERED), total.dump]))
      end
      Directory.delete(name + EXTENSION)
    end

    # Only what is saved is shown, so that no other worker can answer with less. The archive is read last:
    # a file that has gone by then is in it. Where two processes share a slot, the younger's gauges win.
    # @rbs () -> String
    def to_s
      names = Directory.names(EXTENSION).sort_by { |name| name[/\d+\z/].to_i }
      files = names.to_h { |name| [name, load_file(name + EXTENSION)] }.compact
      archived_names, archived = read_archive
      [archived, *files.except(*archived_names).values, master_series].each_with_object(Page.new) do |series, page|
        page.merge(series)
      end.to_s
    end

    private

    # Gauges end with their process, and so does all that is labelled with its pid.
    # @rbs (series series) -> series
    def lasting(series)
      series.reject { |name, _| METRICS.dig(name, 0) == :gauge }
            .transform_values { |values| values.reject { |labels, _| labels[:worker]&.start_with?("pid") } }
    end

    # @rbs () -> series
    def master_series
      pid = Server.master_pid
      stat = Linux.stat(pid) if pid
      return {} unless stat

      readings = Linux.memory(pid).merge(jitdash_process_cpu_seconds_total: stat.cpu,
                                         jitdash_process_start_time_seconds: Linux.start_time(pid))
      readings.compact.transform_values { |value| { MASTER => value } }
    end

    # @rbs () -> [Array[String], series]
    def read_archive
      names, page = load_file(ARCHIVE)
      names ? [names, unmarshal(page)] : [[], {}]
    end

    # @rbs (String file) -> untyped
    def load_file(file) = Directory.read(file)&.then { |bytes| unmarshal(bytes) }

    # @rbs (String bytes) -> untyped
    def unmarshal(bytes) = Marshal.load(bytes) # rubocop:disable Security/MarshalLoad -- only this user can write there
  end
end
