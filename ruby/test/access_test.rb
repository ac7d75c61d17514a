# frozen_string_literal: true

require_relative "probe_case"

# Who may read the page, on the application's port and on its own.
class AccessTest < ProbeCase
  STRANGER = { "REMOTE_ADDR" => "203.0.113.9" }.freeze

  def test_without_a_token_every_request_goes_to_the_application
    envs = [{ "REMOTE_ADDR" => "127.0.0.1" }, STRANGER, { "HTTP_AUTHORIZATION" => "Bearer " }]
    [nil, "", " \n"].each { |token| assert_equal [:app] * 3, answerers(*envs) { ENV["JITDASH_TOKEN"] = token } }
  end

  def test_only_the_token_gets_the_page
    given = ["Bearer s3cret", "bearer s3cret", nil, "Bearer s3cres", "Bearer s3cret2", "s3cret", "Bearer ", "\xFF"]
    envs = given.map { |value| { **STRANGER, "HTTP_AUTHORIZATION" => value } }
    assert_equal [:probe, :probe, *[:app] * 6], answerers(*envs) { ENV["JITDASH_TOKEN"] = "s3cret\n" }
  end

  def test_only_a_get_of_the_very_path_gets_the_page
    others = %w[POST PUT PATCH DELETE HEAD OPTIONS].map { |method| { "REQUEST_METHOD" => method } } +
             %w[/metrics/1 /metrics.json /metrics/].map { |path| { "PATH_INFO" => path } }
    envs = [{ "REQUEST_METHOD" => "GET" }, *others].map { |env| SCRAPE.merge(env) }
    assert_equal [:probe, *[:app] * 9], answerers(*envs)
  end

  def test_the_page_can_be_made_public_if_there_is_no_token
    assert_equal [:app], answerers(STRANGER) { JitdashProbe.public_page = true }
    both = [STRANGER, { "REQUEST_METHOD" => "POST" }]
    assert_equal %i[probe app], answerers(*both) { ENV.delete("JITDASH_TOKEN") && (JitdashProbe.public_page = true) }
  end

  def test_the_page_has_its_length_and_is_never_cached
    _, headers, body = isolated { request(**route("caf\u00e9")) && request(**SCRAPE) }
    assert_equal [body.join.bytesize.to_s, "no-store"], headers.values_at("content-length", "cache-control")
  end

  def test_the_own_port_takes_only_private_addresses_for_neighbours
    near = %w[127.0.0.1 10.1.2.3 172.31.0.1 192.168.1.1 100.64.0.1 ::1 fd00::1 ::ffff:10.0.0.1]
    far = %w[203.0.113.9 100.128.0.1 172.32.0.1 101.0.0.1 2001:db8::1 ::10 ::ffff:203.0.113.9]
    assert_equal(near, (near + far).select { |address| JitdashProbe::Access.neighbour?("REMOTE_ADDR" => address) })
  end

  def test_without_a_token_the_own_port_answers_nothing_through_a_proxy
    headers = %w[X-Forwarded-For X-Forwarded-Proto Forwarded X-Real-IP Via X-Request-Id]
    statuses = isolated do
      ENV.delete("JITDASH_TOKEN")
      port = JitdashProbe.port = free_port
      request && eventually { get(port) }
      headers.map { |name| get(port, "/metrics", "#{name}: 10.0.0.1").split[1] }
    end
    assert_equal %w[403 403 403 403 403 200], statuses
  end

  def test_the_own_port_is_on_loopback_and_outlasts_idle_and_broken_clients
    answers, addresses = isolated do
      port = JitdashProbe.port = free_port
      request && eventually { get(port) }
      idle = Array.new(20) { TCPSocket.new("127.0.0.1", port) }
      idle.last.write("\xFF\x00 nonsense\r\n\r\n")
      [[get(port), get(port, "/"), get(port, "/metrics", "Authorization: Bearer s3cret")], listening_on(port)]
    end
    assert_equal(%w[401 404 200], answers.map { |answer| answer.split[1] })
    assert_equal ["127.0.0.1"], addresses
  end

  def test_a_port_that_cannot_be_used_is_named_and_the_application_goes_on
    TCPServer.open("127.0.0.1", 0) do |taken|
      { "http" => /must be a number/, taken.addr[1] => /cannot listen on 127.0.0.1:\d+/ }.each do |port, warning|
        assert_match warning, first_warning_with(port)
      end
    end
  end

  private

  def answerers(*envs)
    isolated do
      yield if block_given?
      bodies = nil
      capture_io { bodies = envs.map { |env| request("PATH_INFO" => "/metrics", **env).last } }
      bodies.map { |body| body == ["ok"] ? :app : :probe }
    end
  end

  def listening_on(port)
    addresses = ObjectSpace.each_object(TCPServer).reject(&:closed?).map(&:local_address)
    addresses.select { |address| address.ip_port == port }.map(&:ip_address)
  end

  def first_warning_with(port)
    isolated do
      JitdashProbe.port = port
      JitdashProbe.interval = 0.01
      capture_io { request.first == 200 && eventually { $stderr.string[/.+/] } }.last
    end
  end
end
