# frozen_string_literal: true

require_relative "probe_case"

# Readings of the process, forks and deaths.
class ProcessTest < ProbeCase
  SEGV = 'worker_deaths_total{signal="SEGV"}'

  def test_readings
    forked = Time.now.to_f
    metrics = isolated { burn(0.05) || scrape }
    assert_includes (forked - 0.1)..(Time.now.to_f + 0.1), metrics[worker("process_start_time_seconds")]
    assert_operator metrics[worker("process_cpu_seconds_total")], :>=, 0.05
    assert_includes 1e6..metrics[worker("process_rss_bytes")], metrics[worker("process_pss_bytes")]
  end

  def test_a_hot_restart_is_a_new_start
    again = "exec(RbConfig.ruby, '-r', #{PROBE.dump}, '-e', 'p JitdashProbe::StartTime.of_process')"
    restarted, started = Open3.capture2(CLEAN_ENV, RbConfig.ruby, "-e", "sleep 1; p Time.now.to_f; $>.flush; #{again}")
                              .first.split.map(&:to_f)
    assert_includes (restarted - 0.01)..(Time.now.to_f + 0.01), started
  end

  def test_gc_time_begins_at_the_fork
    GC.start
    spent, metrics = isolated do
      before = GC.total_time
      request && 3.times { GC.start }
      page = scrape
      [(GC.total_time - before) / 1e9, page]
    end
    assert_includes (spent / 2)..spent, metrics[worker("gc_seconds_total")]
  end

  def test_deaths_are_not_exported_where_nothing_counts_them
    assert_empty(isolated { scrape }.keys.grep(/deaths/))
    assert_empty(as_master { JitdashProbe.master }.keys.grep(/deaths/))
  end

  def test_deaths_start_at_zero
    assert_equal 0, as_master { JitdashProbe.master(counts_deaths: true) }[SEGV]
  end

  def test_a_segfault_is_counted_and_a_clean_exit_is_not
    metrics = as_master do
      JitdashProbe.master(counts_deaths: true)
      [-> { segfault }, -> { exit!(true) }, -> { Process.kill(:KILL, Process.pid) }].each do |ending|
        JitdashProbe.worker_exited(Process.wait2(fork(&ending)).last)
      end
    end
    deaths = metrics.select { |series, count| series.start_with?("worker_deaths") && count.positive? }
    assert_equal({ SEGV => 1, 'worker_deaths_total{signal="KILL"}' => 1 }, deaths)
  end

  def test_a_child_does_not_publish_what_its_parent_queued
    metrics = isolated do
      request(**route("parent"))
      isolated do
        JitdashProbe.worker(3, 2)
        request(**route("child"))
        scrape
      end
    end
    assert_equal ['request_cpu_seconds_count{route="child"}'], metrics.keys.grep(/cpu_seconds_count/)
    assert_equal 2, metrics[worker("refork_generation", 3)]
  end

  def test_the_slot_and_generation_come_from_the_title
    { "puma: cluster worker 4: 77 [shop]" => nil, "unicorn worker[4] -c u.rb" => nil,
      "pitchfork (gen:7) worker[4] - waiting" => 7 }.each do |title, generation|
      metrics = isolated { Process.setproctitle(title) && scrape }
      assert_equal [0, generation], metrics.values_at(worker("jit_enabled", 4), worker("refork_generation", 4))
    end
  end

  def test_attach_keeps_the_hook_that_the_application_has
    config = Struct.new(:set, :after_worker_exit).new({ after_worker_exit: ->(*) { JitdashProbe.path = "/seen" } })
    metrics = as_master do
      JitdashProbe.attach(config)
      config.set[:before_fork].call(nil, nil)
      config.set[:after_worker_exit].call(nil, nil, Process.wait2(fork { segfault }).last)
      assert_equal "/seen", JitdashProbe.path
    end
    assert_equal 1, metrics[SEGV]
  end

  def test_loading_twice_is_silent
    assert_includes metrics_of_ruby(script: "load #{PROBE.dump}"), worker("jit_enabled")
  end

  private

  def as_master
    isolated do
      JitdashProbe.sink = JitdashProbe::Page.new
      yield
      parse(JitdashProbe.sink.to_s)
    end
  end

  # Reads a string at an address that is not mapped.
  def segfault
    Process.setrlimit(:CORE, 0)
    $stderr.reopen(File::NULL)
    require "fiddle"
    Fiddle::Pointer.new(8).to_s(8)
  end
end
