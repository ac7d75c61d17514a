# frozen_string_literal: true

require_relative "cluster_case"

# Which routes are reported by name.
class NamesTest < ClusterCase
  def names(count) = Array.new(count) { |n| "controller#{n}#action" }

  def test_several_hundred_routes_are_all_named
    assert_equal names(700).sort, routes_of_host(names(700)).keys.sort
  end

  def test_hosts_name_the_same_routes_whatever_the_order_of_their_requests
    first, *others = (1..4).map { |seed| routes_of_host(names(2000).shuffle(random: Random.new(seed)), seed * 150) }
    others.each { |other| assert_equal first, other }
    assert_includes 400..800, first.size
    assert_equal [2000, ["other-2"]], [first.values.sum, first.keys.grep(/other/)]
  end

  def test_declared_routes_settle_the_names_before_they_have_had_requests
    few, all = [100, 2000].map do |met|
      JitdashProbe::Names.new(:route) { names(2000) }.report(names(met))
    end
    assert_equal few, all.slice(*few.keys)
    assert_includes few.values, "other-2"
  end

  def test_index_and_show_are_the_last_to_lose_their_names
    busy = Array.new(100) { |n| "controller#{n}##{n.even? ? "index" : "show"}" }
    assert_empty busy - routes_of_host(busy + names(900)).keys
  end

  def test_requests_without_a_route_stay_apart_from_the_pool
    assert_equal 2, routes_of_host([nil, *names(2000), nil])["other"]
  end

  def test_both_halves_name_the_same_routes
    boot("app; JitdashProbe.max_routes = 100", env: { "JITDASH_SPLIT" => "none" })
    tell(0, "visit(#{names(250)})")
    names(250).reverse.each_slice(50) { |some| tell(1, "visit(#{some})") }
    baseline, candidate = %w[none candidate].map { |half| routes(page(0), half) }
    assert_equal baseline, candidate
    assert_equal 250, baseline.values.sum
    assert_operator baseline.size, :<=, 101
  end

  def test_restarts_add_no_routes_and_lose_no_request
    boot("app; JitdashProbe.max_routes = 20", workers: 1)
    names(600).each_slice(20) do |some|
      tell(:master, "start_worker(1)")
      end_worker(1, "visit(#{some}); exit")
    end
    counts = routes(settled_page(0, 0))
    assert_operator counts.size, :<=, 21
    assert_equal 600, counts.values.sum
  end

  def test_workers_that_share_a_client_share_the_names
    boot("Prometheus = Module.new; Prometheus::Client = Registry; app; JitdashProbe.max_routes = 20; " \
         "Registry.data_store = Registry::DataStores::DirectFileStore.new")
    named = { 0 => names(600), 1 => names(10) }.map do |slot, some|
      tell(slot, "visit(#{some}); Registry.get(:jitdash_request_cpu_seconds).series.keys")
    end
    assert_empty named.last - named.first
  end

  private

  def routes_of_host(names, between_scrapes = 1000)
    isolated do
      names.each_slice(between_scrapes) { |some| some.each { |name| request(**route(name)) } && scrape }
      routes(scrape)
    end
  end
end
