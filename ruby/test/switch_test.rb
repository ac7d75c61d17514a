# frozen_string_literal: true

require_relative "switch_case"

# Changing a split while the server runs.
class SwitchTest < SwitchCase
  def test_only_the_workers_that_must_change_retire_and_none_has_crashed
    start("yjit:25%")
    assert_equal "-J--", jits
    switch("yjit:100%")
    assert_equal [[0, 2, 3], "JJJJ"], [replace_retired(3), jits]
    switch("off")
    assert_equal [[0, 1, 2, 3], "----"], [replace_retired(4), jits]
    assert_empty deaths(settled_page(0, 0, 1, 2, 3))
    assert_equal ["1 of 4 workers", "4 of 4 workers", "no worker"], stderr.scan(/\d of 4 workers|no worker/)
  end

  def test_the_file_begins_a_split_and_its_removal_ends_it
    start(nil)
    assert_empty Dir.glob("#{@tmp}/*/{split,*.seat}")
    switch("yjit:25%")
    assert_equal [[1], "-J--"], [replace_retired(1), jits]
    eventually { jit_labels(/\Aprocess_pss_bytes.*"worker"/).tally == { "none" => 3, "yjit" => 1 } }
    assert_equal %w[none yjit], jit_labels(/\Arequest/).uniq.sort
    File.delete("#{@folder}/tmp/jitdash-split.txt")
    assert_equal [[1], "----"], [replace_retired(1), jits]
  end

  def test_a_leftover_off_changes_no_label
    start(nil, "FileUtils.mkdir('tmp'); File.write('tmp/jitdash-split.txt', 'off')", workers: 2)
    assert_equal ["--", 2], [jits, page(0)[REQUESTS]]
  end

  def test_a_broken_file_changes_nothing_even_for_a_new_worker
    start("yjit:25%", workers: 4)
    switch("yjit:50%")
    replace_retired(1)
    switch("yjit:lots")
    await_problem("bad_setting")
    tell(2, "exit")
    replace(2)
    assert_equal "-JJ-", jits
    assert_equal 1, stderr.scan(/"yjit:lots", and must be/).size
  end

  def test_no_more_retire_without_a_successor_until_the_setting_changes
    start("yjit:100%", "tune('Seat::OVERDUE', 1)")
    switch("off")
    gone = eventually { ended.first }
    await_problem("no_successor", (gone + 1) % 4)
    assert_equal [gone], ended
    switch("yjit:0%")
    eventually { ended.size == 2 }
  end

  def test_a_worker_that_is_killed_on_its_turn_has_not_crashed_and_passes_it_on
    start("yjit:100%", "trap(:TERM) { Process.kill(:KILL, $$) }; JitdashProbe.master(counts_deaths: true)", workers: 2)
    switch("off")
    2.times do
      slot = eventually { ended.first }
      tell(:master, "JitdashProbe.worker_exited(Process.wait2(#{@pids[slot]}).last)")
      @pids[slot] = tell(:master, "start_worker(#{slot})")
    end
    assert_equal ["--", {}], [jits, deaths(settled_page(0, 0, 1))]
  end

  def test_a_worker_does_not_leave_the_host_to_one_that_hangs
    start("yjit", "tune('Seat::FRESH', 1)", workers: 2)
    tell(0, "$hung = Thread.new { JitdashProbe::Middleware.new(->(_) { sleep }).call({}) }; nil")
    eventually { tell(1, "JitdashProbe::Seat.all.count(&:serving?)") == 1 }
    switch("off")
    await_setting("off")
    due = tell(1, "JitdashProbe.now") + 0.5
    eventually { tell(1, "JitdashProbe::Seat.all.all? { _1.seen > #{due} }") }
    tell(0, "$hung.kill; nil")
    assert_equal [1], replace_retired(1)
  end

  def test_the_only_worker_stays
    start("yjit:100%", workers: 1)
    switch("off")
    await_setting("off")
    await_problem("one_worker")
    assert_equal "J", jits
  end

  def test_a_jit_that_was_on_at_boot_is_told_when_the_file_appears
    start(nil, "RubyVM::YJIT.enable", workers: 2)
    assert_empty stderr
    switch("off")
    await_problem("jit_on_at_boot")
    assert_match(/cannot be turned off.*--yjit-disable/, stderr)
  end

  def test_options_in_rubyopt_reach_only_the_jit_s_workers
    start("yjit", workers: 2, env: { "RUBYOPT" => "--yjit-exec-mem-size=9 --yjit-disable" })
    assert_equal ["-J", [9 << 20]], [jits, page(1).select { |series, _| series.start_with?("jit_code_limit") }.values]
  end

  def test_pitchfork_s_workers_retire_and_its_mold_never_has_the_jit
    start("yjit:100%", "Pitchfork = Module.new; Pitchfork::Info = ForkSafety; trap(:QUIT) { exit }", workers: 2)
    switch("yjit")
    assert_equal [[0], "-J"], [replace_retired(1), jits]
    assert_equal([true, false], [0, 1].map { |slot| tell(slot, "ForkSafety.fork_safe?") })
  end

  def test_a_client_gets_the_label_when_the_file_begins_a_split
    start(nil, "Prometheus = Module.new; Prometheus::Client = Registry; JitdashProbe.master; " \
               "Registry.data_store = Registry::DataStores::DirectFileStore.new", workers: 0)
    @pids = Array.new(2) { |slot| tell(:master, "serve(2); start_worker(#{slot})") }
    assert_equal "--", jits
    switch("yjit")
    requests = "Registry.get(:jitdash_requests_total)"
    eventually { tell(0, "request(1); #{requests}.series[{ jit: 'none', status: '2xx' }]").positive? }
    assert_equal %i[status jit], tell(0, "#{requests}.options[:labels]")
  end
end
