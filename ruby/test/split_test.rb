# frozen_string_literal: true

require_relative "cluster_case"

# A JIT in half of the workers.
class SplitTest < ClusterCase
  SPLIT = { "JITDASH_SPLIT" => "yjit" }.freeze
  ENABLED = "request(1); RubyVM::YJIT.enabled?"
  UNKNOWN = 'worker_deaths_total{signal="unknown",jit="%s"}'

  def test_half_of_the_workers_get_the_jit_and_label_their_requests
    boot("app", workers: 4, env: SPLIT)
    assert_equal([false, true, true, false], Array.new(4) { |slot| tell(slot, ENABLED) })
    tell(1, "request(3)")
    counts = page(0).values_at(*%w[none yjit].map { |jit| %(requests_total{status="2xx",jit="#{jit}"}) })
    assert_equal [2, 5], counts
  end

  def test_a_successor_takes_its_slot_s_half
    boot("app; JitdashProbe.split = :yjit")
    end_worker(1, "Process.kill(:KILL, $$)", "start_worker(1)")
    assert tell(1, ENABLED)
  end

  def test_a_crash_counts_against_the_half_that_it_was_in
    boot("app; JitdashProbe.master(counts_deaths: true)", workers: 3, env: SPLIT)
    assert_equal [0, 0], settled_page(2, 0, 1, 2).values_at(*%w[none yjit].map { |jit| format(UNKNOWN, jit) })
    end_worker(0, "Process.kill(:KILL, $$)")
    assert_equal({ "unknown none" => 1 }, deaths(settled_page(2, 1, 2)))
    end_worker(2, "exit")
    end_worker(1, "Process.kill(:KILL, $$)", "JitdashProbe.worker_exited(status); start_worker(0)")
    assert_equal({ "unknown none" => 1, "KILL yjit" => 1 }, deaths(settled_page(0, 0)))
  end

  def test_pitchfork_never_makes_a_mold_of_a_worker_that_has_the_jit
    boot("Pitchfork = Module.new; Pitchfork::Info = ForkSafety; app", workers: 4, env: SPLIT)
    assert_equal([true, false, false, true], Array.new(4) { |slot| tell(slot, "request(1); ForkSafety.fork_safe?") })
  end

  def test_a_jit_that_is_on_for_all_is_told_and_nothing_is_labelled
    boot("app; RubyVM::YJIT.enable", env: SPLIT)
    tell(0, "request(2)")
    assert_equal 2, page(0)[REQUESTS]
    assert_match(/not split: YJIT is already on in all of them.*config.yjit = false/, stderr)
  end

  def test_a_folder_that_cannot_be_used_does_not_stop_a_split
    boot("app; File.symlink(Dir.pwd, JitdashProbe::Directory.path)", env: SPLIT)
    assert_equal([false, true], [0, 1].map { |slot| tell(slot, "app.call({}); RubyVM::YJIT.enabled?") })
  end

  def test_a_mistyped_setting_is_told
    boot("app", env: { "JITDASH_SPLIT" => "true" })
    refute tell(1, ENABLED)
    assert_match(/must be yjit, zjit or none/, stderr)
  end

  def test_zjit_takes_a_ruby_that_has_it
    boot("app", env: { "JITDASH_SPLIT" => "ZJIT" })
    active = tell(1, "request(1); JitdashProbe::JIT.active")
    possible = tell(1, "defined?(RubyVM::ZJIT.enable)")
    possible ? assert_equal("zjit", active) : assert_match(/cannot turn ZJIT on/, stderr)
  end

  def test_a_client_gets_the_label_from_every_process
    store = "Prometheus = Module.new; Prometheus::Client = Registry; app; " \
            "Registry.data_store = Registry::DataStores::DirectFileStore.new; JitdashProbe.master(counts_deaths: true)"
    boot(store, env: SPLIT)
    series = tell(1, "request(1); Registry.get(:jitdash_requests_total).series.to_a")
    assert_includes series, [{ jit: "yjit", status: "2xx" }, 1]
    assert_empty stderr
  end
end
