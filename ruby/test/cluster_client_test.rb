# frozen_string_literal: true

require_relative "cluster_case"

# Crashes under a forking server, where a client carries the metrics. Each process has a stand-in of its own.
class ClusterClientTest < ClusterCase
  CLIENT = "Prometheus = Module.new; Prometheus::Client = Registry; app"
  FILE_STORE = "#{CLIENT}; Registry.data_store = Registry::DataStores::DirectFileStore.new".freeze
  COUNTED = "Registry.get(:jitdash_worker_deaths_total).series.values.sum"

  def test_a_worker_counts_a_crash_that_the_master_does_not_see
    boot(FILE_STORE)
    [0, 1].each { |slot| tell(slot, "request(1)") }
    end_worker(1, "Process.kill(:KILL, $$)")
    assert(eventually { tell(0, COUNTED) == 1 })
  end

  def test_a_master_counts_its_children_and_the_roster_has_only_its_grandchildren
    boot("#{FILE_STORE}; JitdashProbe.master(counts_deaths: true)")
    grandchild = tell(0, "start_worker(2)")
    3.times { |slot| tell(slot, "request(1)") }
    assert_equal([grandchild], roster.map { |path| File.basename(path).to_i })

    tell(2, "Process.kill(:KILL, $$)")
    eventually { roster.empty? }
    assert_equal 1, tell(0, COUNTED) + tell(1, COUNTED)
    end_worker(1, "Process.kill(:KILL, $$)", "JitdashProbe.worker_exited(status)")
    assert_equal 1, tell(:master, COUNTED)
  end

  def test_a_store_in_memory_gives_way_to_the_probe_s_own_page
    boot(CLIENT)
    [0, 1].each { |slot| tell(slot, "request(2)") }
    assert_equal 4, page(0)[REQUESTS]
    assert_includes stderr, "DirectFileStore"
  end

  def test_a_client_that_is_set_up_after_the_worker_has_started_is_used
    boot(workers: 1)
    eventually { roster.any? }
    tell(0, "#{FILE_STORE}; request(3)")
    assert_equal 3, tell(0, 'Registry.get(:jitdash_requests_total).series[{ status: "2xx" }]')
  end
end
