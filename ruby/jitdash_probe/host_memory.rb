# frozen_string_literal: true

module JitdashProbe
  # HostMemory reads how much memory the host may use, and how much it does. The host is
  # the cgroup with the lowest limit around this process, or the machine if none is lower.
  class HostMemory
    # Where a version of cgroups is mounted, its line in /proc/self/cgroup, and what it calls its figures.
    Version = Struct.new(:mount, :line, :limit, :usage, :cache)
    VERSIONS = [
      Version.new("sys/fs/cgroup", /^0::(.*)/, "memory.max", "memory.current", /^inactive_file (\d+)/),
      Version.new("sys/fs/cgroup/memory", /[:,]memory(?:,\w+)*:(.*)/, "memory.limit_in_bytes", "memory.usage_in_bytes",
                  /^total_inactive_file (\d+)/)
    ].freeze

    # @rbs (?String root) -> void
    def initialize(root = "/")
      @root = root
    end

    # Both are nil without Linux's /proc.
    # @rbs () -> Hash[Symbol, Integer?]
    def gauges
      limit, used = [machine, *VERSIONS.flat_map { |version| cgroups(version) }].compact.min_by(&:first)
      { jitdash_host_memory_limit_bytes: limit, jitdash_host_memory_used_bytes: used }
    end

    private

    # @rbs () -> [Integer, Integer?]?
    def machine
      total, available = %w[MemTotal MemAvailable].map { |key| number("proc/meminfo", /^#{key}: +(\d+) kB/) }
      [total * 1024, available && ((total - available) * 1024)] if total
    end

    # A container may see only its own cgroup, at the top of the mount, under a path that it does not have.
    # @rbs (Version version) -> Array[[Integer, Integer?]?]
    def cgroups(version)
      parts = read("proc/self/cgroup")[version.line, 1]&.split("/")
      parts ? (0..parts.size).map { |depth| cgroup(version, File.join(version.mount, *parts.first(depth))) } : []
    end

    # The kernel frees inactive cache before it kills a process, so that is not in use. Kubernetes counts the same way.
    # @rbs (Version version, String folder) -> [Integer, Integer?]?
    def cgroup(version, folder)
      return unless (limit = number("#{folder}/#{version.limit}"))

      usage = number("#{folder}/#{version.usage}")
      [limit, usage && [usage - number("#{folder}/memory.stat", version.cache).to_i, 0].max]
    end

    # @rbs (String path, ?Regexp pattern) -> Integer?
    def number(path, pattern = /\A(\d+)/) = read(path)[pattern, 1]&.to_i

    # @rbs (String path) -> String
    def read(path)
      File.binread(File.join(@root, path))
    rescue SystemCallError
      ""
    end
  end
end
