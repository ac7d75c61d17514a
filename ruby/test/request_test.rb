# frozen_string_literal: true

require_relative "probe_case"

# What the middleware records, and what it leaves alone.
class RequestTest < ProbeCase
  def test_cpu_time_leaves_out_waiting
    metrics = isolated do
      request(->(env) { burn(0.012) || (sleep(0.1) && OK.call(env)) }, **route("a"))
      scrape
    end
    cpu = metrics['request_cpu_seconds_sum{route="a"}']
    assert_operator cpu, :>=, 0.012
    assert_operator metrics['request_duration_seconds_sum{route="a"}'] - cpu, :>=, 0.09
    assert_equal 0, metrics['request_cpu_seconds_bucket{route="a",le="0.01"}']
    assert_equal 1, metrics['request_cpu_seconds_bucket{route="a",le="+Inf"}']
  end

  def test_buckets_are_fine_and_even
    JitdashProbe::BUCKETS.each_cons(2) { |lower, upper| assert_in_delta 1.47, upper / lower, 0.05 }
  end

  def test_statuses_start_at_zero_and_an_exception_is_an_error
    before, after, raised = isolated do
      first = scrape
      [200, 304, 404, 503, 101].each { |status| request(->(_) { [status, {}, []] }) }
      error = assert_raises(KeyError) { request(->(_) { raise KeyError, "from the app" }) }
      [first, scrape, error.message]
    end
    series = %w[2xx 3xx 4xx 5xx].map { |status| %(requests_total{status="#{status}"}) }
    assert_equal [[0, 0, 0, 0], [1, 1, 1, 2]], [before.values_at(*series), after.values_at(*series)]
    assert_equal "from the app", raised
  end

  def test_errors_by_route_start_at_zero
    metrics = isolated do
      { "a" => [200, 404], "b" => [500, 200, 503] }.each do |name, statuses|
        statuses.each { |status| request(->(_) { [status, {}, []] }, **route(name)) }
      end
      scrape
    end
    assert_equal [0, 2], metrics.values_at('request_errors_total{route="a"}', 'request_errors_total{route="b"}')
  end

  def test_scrapes_and_health_checks_are_left_out_and_their_look_alikes_are_not
    routes = routes_after do
      request(**SCRAPE)
      request("PATH_INFO" => "/metrics") # no route takes it
      %w[/up /healthz /metrics /upload /health/records].each { |path| request("PATH_INFO" => path, **route(path[1..])) }
      ["kube-probe/1.31", "curl/8", "\xFF"].each { |agent| request("HTTP_USER_AGENT" => agent, **route(agent)) }
      request(**route("rails/health#show"))
    end
    assert_equal %w[metrics upload health/records curl/8 ?], routes
  end

  def test_a_request_is_counted_once_by_two_middlewares
    metrics = isolated { request(JitdashProbe::Middleware.new(OK)) && scrape }
    assert_equal 1, metrics['requests_total{status="2xx"}']
  end

  def test_routes_come_from_the_framework_and_never_from_the_path
    routes = routes_after do
      request("action_dispatch.request.path_parameters" => { controller: "admin/users", action: "show" })
      request("sinatra.route" => "GET /posts/:id")
      request("PATH_INFO" => "/users/alice@example.com")
    end
    assert_equal ["admin/users#show", "GET /posts/:id", "other"], routes
  end

  def test_routes_are_bounded_in_length_and_escaped
    routes = routes_after { ["x" * 5000, "a\"b\\c\nd", "caf\xC3\xA9\xFF".b].each { |name| request(**route(name)) } }
    assert_equal ["x" * 100, 'a\\"b\\\\c?d', "caf\u00e9?"], routes
  end

  def test_threads_lose_no_request
    metrics = isolated do
      Array.new(8) { Thread.new { 1000.times { |n| request(**route("a")) && (n % 50).zero? && scrape } } }.each(&:join)
      scrape
    end
    assert_equal 8000, metrics['request_duration_seconds_count{route="a"}']
  end

  def test_the_plain_endpoint_can_be_switched_off
    body = isolated do
      JitdashProbe.path = nil
      request(**SCRAPE)[2]
    end
    assert_equal ["ok"], body
  end

  private

  def routes_after
    metrics = isolated do
      yield
      scrape
    end
    routes(metrics).keys
  end
end
