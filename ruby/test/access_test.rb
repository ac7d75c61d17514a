# frozen_string_literal: true

require_relative "probe_case"

# Who may read the page, on the application's port and on its own.
class AccessTest < ProbeCase
  STRANGER = { "REMOTE_ADDR" => "203.0.113.9" }.freeze

  def test_without_a_token_only_private_addresses_are_answered
    near = %w[127.0.0.1 10.1.2.3 172.31.0.1 192.168.1.1 100.64.0.1 ::1 fd00::1 ::ffff:10.0.0.1]
    far = %w[203.0.113.9 100.128.0.1 172.32.0.1 101.0.0.1 2001:db8::1 ::10 ::ffff:203.0.113.9]
    assert_equal [200], statuses(*near.map { |address| { "REMOTE_ADDR" => address } }).uniq
    assert_equal [403], statuses(*far.map { |address| { "REMOTE_ADDR" => address } }).uniq
  end

  def test_without_a_token_nothing_is_answered_through_a_proxy
    headers = %w[X_FORWARDED_FOR X_FORWARDED_PROTO FORWARDED X_REAL_IP VIA X_REQUEST_ID]
    envs = headers.map { |name| { "REMOTE_ADDR" => "127.0.0.1", "HTTP_#{name}" => "10.0.0.1" } }
    assert_equal [403, 403, 403, 403, 403, 200], statuses(*envs)
  end

  def test_a_token_is_asked_of_everyone
    given = ["Bearer s3cret", "bearer s3cret", nil, "Bearer s3cres", "Bearer s3cret2", "s3cret", "Bearer ", "\xFF"]
    envs = given.map { |value| { **STRANGER, "HTTP_AUTHORIZATION" => value } }
    assert_equal [200, 200, *[401] * 7], statuses(*envs, {}) { ENV["JITDASH_TOKEN"] = "s3cret\n" }
  end

  def test_a_blank_token_opens_nothing
    assert_equal [403], statuses({ **STRANGER, "HTTP_AUTHORIZATION" => "Bearer " }) { ENV["JITDASH_TOKEN"] = "" }
  end

  def test_the_page_can_be_made_public
    assert_equal [200], statuses(STRANGER) { JitdashProbe.public_page = true }
  end

  def test_the_own_port_is_on_loopback_and_outlasts_idle_and_broken_clients
    answers, addresses = isolated do
      port = JitdashProbe.port = free_port
      JitdashProbe.token = "s3cret"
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

  def statuses(*envs)
    isolated do
      yield if block_given?
      envs.map { |env| request("PATH_INFO" => "/metrics", **env).first }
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
