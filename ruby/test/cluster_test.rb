# frozen_string_literal: true

require_relative "cluster_case"

# The probe's own page under a forking server.
class ClusterTest < ClusterCase
  { preloaded: "app", not_preloaded: "nil" }.each do |name, first|
    define_method("test_any_worker_speaks_for_the_host_#{name}") do
      boot(first, workers: 3)
      { 0 => 5, 1 => 7 }.each { |slot, count| tell(slot, "request(#{count})") }
      # Worker 2 has had no request.
      [0, 1].each do |slot|
        metrics = settled_page(slot, 0, 1, 2)
        assert_equal [12, 12], metrics.values_at(REQUESTS, 'request_cpu_seconds_bucket{route="other",le="+Inf"}')
        assert_equal 0, metrics['worker_deaths_total{signal="unknown"}']
      end
    end

    define_method("test_the_lack_of_a_token_is_told_once_at_boot_#{name}") do
      boot(first, workers: 3, env: { "JITDASH_TOKEN" => nil })
      eventually { roster.size == 3 }
      assert_match(/\Ajitdash probe: there is no page.*JITDASH_TOKEN.*\n\z/, said = stderr)
      3.times { |slot| tell(slot, "request(1)") }
      assert_equal said, stderr
    end

    define_method("test_the_only_worker_s_crash_is_told_by_its_successor_#{name}") do
      boot(first, workers: 1)
      tell(0, "request(4)")
      end_worker(0, "Process.kill(:SEGV, $$)", "start_worker(0)")
      tell(0, "request(1)")
      metrics = settled_page(0, 0)
      assert_equal [5, { "unknown" => 1 }], [metrics[REQUESTS], deaths(metrics)]
    end
  end

  def test_a_dead_worker_leaves_its_counters_and_no_gauge
    boot(workers: 3)
    tell(1, "request(3)")
    before = settled_page(0, 0, 1, 2)
    end_worker(1, "Process.kill(:KILL, $$)")
    after = settled_page(2, 0, 2)
    before.each { |series, value| assert_operator after.fetch(series), :>=, value if series.match?(/_(total|count)\b/) }
    assert_equal %w[gc_seconds_total process_cpu_seconds_total], after.keys.grep(/worker="1"/).map { _1[/\w+/] }
    assert_equal({ "unknown" => 1 }, deaths(after))
  end

  def test_only_an_unclean_end_is_a_crash
    boot("app", workers: 1)
    clean = ["exit", "exit!(0)", "Process.exit!", "Process.kill(:TERM, $$)", "trap(:INT) { exit!(0) }; `kill -2 \#$$`"]
    crashes = ["exit!(1)", "exit 3", "raise NoMemoryError", "Process.kill(:ABRT, $$)"]
    [*clean, *crashes].each.with_index(1) do |ending, count|
      tell(:master, "start_worker(1)")
      end_worker(1, "app.call({}); #{"JitdashProbe.flush;" if ending.include?("ABRT")} #{ending}")
      metrics = settled_page(0, 0)
      assert_equal [count, [count - clean.size, 0].max], [metrics[REQUESTS], deaths(metrics).values.sum], ending
    end
  end

  def test_a_child_of_the_application_is_no_worker
    boot("app", workers: 1)
    tell(0, "request(1); Process.wait(fork { sleep 0.5; Process.kill(:KILL, $$) })")
    assert_empty deaths(settled_page(0, 0))
  end

  def test_a_master_that_sees_the_death_names_its_signal_and_it_counts_once
    boot("app; JitdashProbe.master(counts_deaths: true)", workers: 1)
    assert_equal 0, page(0)['worker_deaths_total{signal="SEGV"}']
    end_worker(0, "Process.kill(:KILL, $$)", "JitdashProbe.worker_exited(status); start_worker(0)")
    assert_equal({ "KILL" => 1 }, deaths(settled_page(0, 0)))
  end

  def test_two_servers_stay_apart_and_so_do_two_boots
    [3, 4].each do |count|
      boot(workers: 1)
      tell(0, "request(#{count})")
      assert_equal count, page(0)[REQUESTS]
    end
  end

  def test_the_folders_of_earlier_boots_are_removed
    old, recent = %w[old recent].map { |name| "#{@tmp}/jitdash-probe-#{Process.euid}-#{name}" }
    [old, recent].each { |folder| Dir.mkdir(folder) && File.write("#{folder}/archive", "") }
    File.utime(0, 0, old)
    boot(workers: 1) && page(0)
    assert_equal [false, true], [File.exist?(old), File.exist?(recent)]
  end

  def test_a_folder_that_was_cleaned_away_comes_back
    boot
    [0, 1].each { |slot| tell(slot, "request(2)") }
    FileUtils.rm_rf(Dir.glob("#{@tmp}/jitdash-probe-*"))
    assert_equal 4, settled_page(0, 0, 1)[REQUESTS]
  end

  def test_a_folder_that_cannot_be_used_is_an_error_and_not_one_worker_s_figures
    boot("app; File.symlink(Dir.pwd, JitdashProbe::Directory.path)")
    assert_equal 200, tell(0, 'app.call("PATH_INFO" => "/")').first
    status, _, body = tell(0, "scrape")
    assert_equal 503, status
    assert_includes body.first, "TMPDIR"
  end

  def test_the_own_port_outlives_the_worker_that_held_it
    port = free_port
    boot("app", workers: 1, env: { "JITDASH_PORT" => port.to_s, "JITDASH_TOKEN" => nil })
    eventually { get(port) }
    tell(:master, "start_worker(1)")
    tell(1, "request(2)")
    end_worker(0, "Process.kill(:KILL, $$)")
    assert_includes eventually { get(port) }, "jitdash_#{REQUESTS} 2\n"
    assert_empty stderr
  end
end
