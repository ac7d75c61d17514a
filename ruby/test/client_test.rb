# frozen_string_literal: true

require_relative "probe_case"
require_relative "stand_ins"

# The two clients, as stand-ins that have the calls the probe makes and note them.
class ClientTest < ProbeCase
  def test_the_exporter_gets_the_last_requests_through_a_queue_of_the_probe_s_own
    sent, in_default_queue, body = isolated do
      pretend(:PrometheusExporter, Exporter)
      request(**route("a"))
      answer = request(**SCRAPE)
      JitdashProbe.finish
      [Exporter.sent, Exporter.default.queue.size, answer[2]]
    end
    assert_equal [{ route: "a" }, :histogram, { buckets: JitdashProbe::BUCKETS }],
                 sent.assoc("jitdash_request_cpu_seconds").last(3)
    assert_equal [0, ["ok"]], [in_default_queue, body]
  end

  def test_a_file_store_keeps_the_newest_gauge_of_a_slot_and_counts_deaths
    metrics = with_registry(Registry::DataStores::DirectFileStore.new) { JitdashProbe.master(counts_deaths: true) }
    assert_equal({ aggregation: :most_recent }, metrics[:jitdash_process_pss_bytes].options[:store_settings])
    assert_includes metrics[:jitdash_worker_deaths_total].series, { signal: "SEGV" }
  end

  def test_a_master_stays_out_of_a_store_in_memory_and_says_why
    metrics = with_registry(Object.new) do
      assert_output(nil, /DirectFileStore/) { JitdashProbe.master(counts_deaths: true) }
    end
    assert_empty metrics
  end

  def test_a_gauge_is_withdrawn_as_zero_only_if_it_was_set
    metrics = with_registry(Object.new) do
      sink = JitdashProbe::ClientSink.new
      [["none", 1], ["none", nil], ["zjit", nil]].each { |jit, value| sink.publish(:jitdash_info, { jit: jit }, value) }
    end
    assert_equal({ { jit: "none" } => 0 }, metrics[:jitdash_info].series)
  end

  def test_a_file_store_forgets_the_jit_that_was_rolled_back
    now = Time.now.to_f
    # Slot 1 is gone, and slot 2 belongs to this boot.
    earlier = { "0" => now - 600, "1" => now - 600, "2" => now + 5 }
    metrics = with_registry(Registry::DataStores::DirectFileStore.new) do
      earlier.each { |slot, start| leave_behind({ worker: slot, role: "worker" }, start) }
      request && JitdashProbe.flush
    end
    running = metrics[:jitdash_info].series.filter_map { |labels, value| labels.values_at(:worker, :jit) if value == 1 }
    assert_equal [%w[0 none], %w[2 yjit]], running.sort
    assert_equal [0, 0, 4096], metrics[:jitdash_jit_code_bytes].series.values
  end

  def test_a_starting_worker_leaves_the_gauges_of_the_other_half_alone
    other_half = { worker: "1", role: "worker", jit: "yjit" }
    metrics = with_registry(Registry::DataStores::DirectFileStore.new) do
      JitdashProbe.split = :yjit
      leave_behind(other_half, Time.now.to_f)
      capture_io { request && JitdashProbe.flush }
    end
    assert_equal 4096, metrics[:jitdash_jit_code_bytes].series[other_half]
  end

  def test_a_client_that_cannot_carry_the_metrics_keeps_its_page_and_the_probe_s_follow
    app = ->(_) { [200, {}, ["# TYPE theirs counter\n", "theirs 7"]] }
    mmap = -> { pretend(:Prometheus, Module.new) }
    discourse = -> { pretend(:PrometheusExporter, Exporter) && pretend(:DiscoursePrometheus, Module.new) }
    [mmap, discourse].each do |setup|
      metrics = isolated { setup.call && request && parse(request(app, **SCRAPE)[2].join) }
      assert_equal [7, 1], metrics.values_at("theirs", 'requests_total{status="2xx"}')
    end
  end

  def test_an_application_s_answer_that_is_not_metrics_is_left_out
    [[404, {}, ["# TYPE not found"]], [200, {}, ["<html>"]]].each do |answer|
      app = ->(_) { answer }
      status, _, body = isolated { pretend(:Prometheus, Module.new) && request(app, **SCRAPE) }
      assert_equal 200, status
      assert_match(/\A# HELP jitdash_/, body.join)
    end
  end

  def test_an_application_that_has_no_page_is_asked_only_once
    asked = isolated do
      calls = []
      pretend(:Prometheus, Module.new)
      probed = JitdashProbe::Middleware.new(->(env) { calls.push(env) && [404, {}, []] })
      3.times { probed.call(SCRAPE.dup) }
      calls.size
    end
    assert_equal 1, asked
  end

  def test_a_stranger_gets_only_what_the_application_would_show
    body = isolated do
      pretend(:Prometheus, Module.new)
      request("PATH_INFO" => "/metrics", "REMOTE_ADDR" => "203.0.113.9")[2]
    end
    assert_equal ["ok"], body
  end

  private

  def leave_behind(slot, start)
    sink = JitdashProbe::ClientSink.new
    sink.publish(:jitdash_info, { **slot, jit: "yjit", ruby_version: "3.2.0" }, 1)
    sink.publish(:jitdash_jit_code_bytes, slot, 4096)
    sink.publish(:jitdash_process_start_time_seconds, slot, start)
  end

  def pretend(gem, client) = Object.const_set(gem, Module.new).const_set(:Client, client)

  def with_registry(store)
    isolated do
      pretend(:Prometheus, Registry).data_store = store
      yield
      Registry.metrics
    end
  end
end
