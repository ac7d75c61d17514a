# frozen_string_literal: true

require_relative "probe_case"

# The stamps that proxies and queues give.
class QueueTimeTest < ProbeCase
  def test_every_unit_of_the_header
    stamp = Time.now.to_f - 100
    texts = ["t=#{stamp.round(3)}", (stamp * 1e3).round.to_s, "t=#{(stamp * 1e6).round}", "#{(stamp * 1e9).round} "]
    texts.each do |text|
      assert_includes 99.9..130, waited("HTTP_X_REQUEST_START" => text), text
    end
  end

  def test_a_slow_upload_is_not_queueing
    stamp = "t=#{Time.now.to_f - 100}"
    assert_includes 39.9..70, waited("HTTP_X_QUEUE_START" => stamp, "puma.request_body_wait" => 60_000)
  end

  def test_nonsense_is_missing_and_not_zero
    now = Time.now.to_i
    [nil, "", "soon", "t=0", "-5", "1e300", (now + 3600).to_s, (now - 3600).to_s].each do |text|
      assert_nil waited("HTTP_X_REQUEST_START" => text), text.inspect
    end
  end

  def test_only_stamped_requests_are_counted
    metrics = isolated { request && request("HTTP_X_REQUEST_START" => Time.now.to_f.to_s) && scrape }
    assert_equal 1, metrics["request_queue_seconds_count"]
  end

  private

  def waited(env) = JitdashProbe::QueueTime.of_request(env)
end
