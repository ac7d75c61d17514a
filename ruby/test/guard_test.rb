# frozen_string_literal: true

require_relative "probe_case"

# The probe's own errors.
class GuardTest < ProbeCase
  def test_a_broken_client_warns_once_and_never_reaches_the_app
    bodies, warnings = isolated do
      JitdashProbe.sink = Class.new { def publish(*) = raise(IOError, "disk full") }.new
      answers = nil
      _, err = capture_io { answers = Array.new(3) { request[2].tap { JitdashProbe.flush } } }
      [answers, err]
    end
    assert_equal [["ok"]] * 3, bodies
    assert_equal "jitdash probe: IOError: disk full\n", warnings
  end

  def test_each_error_is_told_once_and_one_that_keeps_changing_cannot_flood_the_log
    warnings = isolated do
      capture_io do
        %w[first second first].each { |text| JitdashProbe.guard { raise IOError, text } }
        100.times { |n| JitdashProbe.guard { raise IOError, "number #{n}" } }
        JitdashProbe.guard { raise IOError, "last" }
      end.last
    end
    assert_equal %w[first second 0 1 2 3 4 last], warnings.scan(/\w+$/)
  end
end
