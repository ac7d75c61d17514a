# frozen_string_literal: true

require_relative "switch_case"

# A JIT whose workers keep crashing.
class FuseTest < SwitchCase
  FUSE = "fuse_blown_time_seconds"

  def test_the_third_crash_blows_it_until_the_setting_changes
    start("yjit")
    2.times { crash(1) }
    assert_equal "-JJ-", jits
    tell(1, "Process.kill(:KILL, $$)")
    eventually { stderr.include?("the fuse has blown") }
    replace(1)
    refute tell(1, "request(1); RubyVM::YJIT.enabled?")
    assert_equal [[2], "----", ["unknown"]], [replace_retired(1), jits, values(FUSE, "location")]
    switch("yjit:25%")
    assert_equal [[1], "-J--"], [replace_retired(1), jits]
    eventually { values(FUSE, "location").empty? }
  end

  def test_crashes_of_both_groups_do_not_blow_it_and_a_stray_one_does_not_hide_a_loop
    start("yjit", workers: 2)
    [0, 1, 1, 1, 1, 1].each { |slot| crash(slot) }
    assert_equal "-J", jits
    crash(1)
    eventually { values(FUSE, "location") == ["unknown"] }
  end

  def test_the_only_worker_s_successor_starts_without_the_jit
    start("yjit:100%", workers: 1)
    3.times { crash(0) }
    assert_equal "-", jits
  end

  def test_the_line_is_read_from_stderr_which_keeps_the_report
    start("yjit", "warn File.expand_path('stderr:1: [BUG] before the split')", workers: 2)
    crash(1, "$stderr.print 'secret/'; #{segfault("app/user.rb", 12)}")
    2.times { crash(1, "warn 'password=secret:1: [BUG] said a visitor'; Process.kill(:KILL, $$)") }
    eventually { values(FUSE, "location") == ["app/user.rb:12"] }
    assert_includes stderr, "Ruby level backtrace"
  end

  def test_the_line_is_read_from_the_application_s_own_report_which_stays
    start("yjit", workers: 2, env: { "RUBY_CRASH_REPORT" => "crash[%e]-%p-%t.log" })
    crash(1, segfault("gems/3.3.0/gems/oj-3.1/lib/oj.rb", 7))
    2.times { crash(1) }
    eventually { values(FUSE, "location") == ["oj-3.1/lib/oj.rb:7"] }
    assert_equal 1, Dir.children(@folder).grep(/\Acrash/).size
    refute_includes stderr, "backtrace"
  end

  private

  # Returns Ruby that crashes at a line of a file.
  def segfault(file, line)
    FileUtils.mkdir_p(File.dirname(path = "#{@folder}/#{file}"))
    File.write(path, "#{"\n" * (line - 1)}Process.kill(:SEGV, $$); sleep")
    "load #{path.dump}"
  end

  # Ends a worker, and waits until its successor is up and the crash has been counted.
  def crash(slot, code = "Process.kill(:KILL, $$)")
    tell(slot, "request(1); Process.setrlimit(:CORE, 0); #{code}")
    dead = @pids[slot]
    replace(slot)
    eventually { roster.none? { |file| File.basename(file).to_i == dead } }
  end
end
