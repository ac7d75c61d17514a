# frozen_string_literal: true

require_relative "cluster_case"

# A TMPDIR that is full for a while. A limit of 0 on the size of files fails a write as a full disk does.
class FullDiskTest < ClusterCase
  FILL = "trap(:XFSZ, 'IGNORE'); $stderr = StringIO.new; Process.setrlimit(:FSIZE, 0, Process::RLIM_INFINITY)"
  FREE = "Process.setrlimit(:FSIZE, Process::RLIM_INFINITY)"

  def setup
    super
    boot("require 'stringio'; app", workers: 3)
    3.times { |slot| tell(slot, "request(2)") }
    settled_page(0, 0, 1, 2)
    3.times { |slot| tell(slot, FILL) }
  end

  def test_a_clean_exit_is_no_crash_and_a_crash_is_still_one
    end_worker(1, "exit")
    end_worker(2, "Process.kill(:KILL, $$)")
    tell(0, "scrape && #{FREE}")
    metrics = settled_page(0, 0)
    assert_equal [{ "unknown" => 1 }, 6], [deaths(metrics), metrics[REQUESTS]]
  end

  def test_scrapes_fail_and_leave_no_file_behind
    assert_equal [503] * 5, tell(0, "Array.new(5) { Thread.new { scrape.first }.value }")
    assert(eventually { Dir.glob("#{@tmp}/*/*draft*").empty? })
    assert_equal 1, tell(0, "$stderr.string.lines.size")
  end
end
