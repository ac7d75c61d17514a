# frozen_string_literal: true

require "fileutils"
require "tmpdir"
require_relative "probe_case"

# The memory that a host has, from trees of files as Linux shows them.
class HostMemoryTest < ProbeCase
  MIB = 1 << 20
  MEMINFO = { "proc/meminfo" => "MemTotal:    8388608 kB\nMemFree:  1024 kB\nMemAvailable:    6291456 kB\n" }.freeze
  MACHINE = [8192, 2048].freeze

  def test_a_container_has_its_limit_and_cache_that_can_be_freed_is_not_in_use
    assert_equal [1024, 500], mebibytes("0::/\n", v2("", 1024 * MIB, 700))
  end

  def test_the_lowest_limit_around_the_process_counts
    files = v2("/web.slice", 2048 * MIB, 1900).merge(v2("/web.slice/puma.service", "max", 700))
    assert_equal [2048, 1700], mebibytes("0::/web.slice/puma.service\n", files)
  end

  def test_no_limit_or_one_above_the_machine_s_memory_leaves_the_machine
    ["max", 16_384 * MIB].each { |limit| assert_equal MACHINE, mebibytes("0::/\n", v2("", limit, 700)) }
    assert_equal MACHINE, mebibytes("4:memory:/\n", v1(9_223_372_036_854_771_712))
  end

  def test_a_container_of_cgroups_one_sees_its_own_at_the_top
    assert_equal [512, 300], mebibytes("5:cpu:/docker/ab\n4:memory:/docker/ab\n0::/\n", v1(512 * MIB))
  end

  def test_nothing_is_made_up_without_proc
    Dir.mktmpdir { |root| assert_equal [nil, nil], JitdashProbe::HostMemory.new(root).gauges.values }
  end

  def test_the_page_has_this_machine_s
    limit, used = isolated { scrape }.values_at("host_memory_limit_bytes", "host_memory_used_bytes")
    assert_operator limit, :<=, File.read("/proc/meminfo")[/\d+/].to_i * 1024
    assert_includes MIB..limit, used
  end

  private

  def v2(path, limit, used)
    { "max" => limit, "current" => used * MIB, "stat" => "active_file 1\ninactive_file #{200 * MIB}\n" }
      .transform_keys { |name| "sys/fs/cgroup#{path}/memory.#{name}" }
  end

  def v1(limit)
    stat = "inactive_file 1\ntotal_inactive_file #{100 * MIB}\n"
    { "limit_in_bytes" => limit, "usage_in_bytes" => 400 * MIB, "stat" => stat }
      .transform_keys { |name| "sys/fs/cgroup/memory/memory.#{name}" }
  end

  def mebibytes(cgroup, files)
    Dir.mktmpdir do |root|
      { "proc/self/cgroup" => cgroup, **MEMINFO, **files }.each do |name, text|
        FileUtils.mkdir_p(File.dirname("#{root}/#{name}"))
        File.write("#{root}/#{name}", text)
      end
      JitdashProbe::HostMemory.new(root).gauges.values.map { |bytes| bytes / MIB }
    end
  end
end
