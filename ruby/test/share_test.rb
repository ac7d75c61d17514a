# frozen_string_literal: true

require "tmpdir"
require_relative "probe_case"

# Parsing a split setting, and picking the workers that get the JIT.
class ShareTest < ProbeCase
  def test_a_share_comes_to_the_nearest_number_that_leaves_each_group_a_worker
    { [25, 4] => 1, [75, 4] => 3, [100, 4] => 4, [0, 4] => 0, [10, 10] => 1, [30, 10] => 3, [33, 3] => 1, [1, 4] => 1,
      [99, 4] => 3, [25, 6] => 2, [12.5, 16] => 2, [25, 1] => 0, [100, 1] => 1 }.each do |(percent, workers), count|
      assert_equal count, share("yjit:#{percent}%").slots(workers).size, "#{percent}% of #{workers}"
    end
    assert_equal [1, 2, 4, 7], share("yjit").slots(8)
  end

  def test_a_larger_share_keeps_the_workers_of_a_smaller_one
    (1..20).each do |workers|
      (0..100).map { |percent| share("yjit:#{percent}%").slots(workers) }.each_cons(2) do |fewer, more|
        assert_empty fewer - more, "#{workers} workers"
      end
    end
  end

  def test_a_file_may_be_saved_in_any_usual_way
    ["yjit:25%", "yjit:25%\r\n", "\uFEFFyjit:25%\n", " YJIT : 25 %\n\n", %("yjit:25%"), "yjit 25%", "yjit:25.0%",
     "# for the sale\nyjit:25% # one of four\n", "JITDASH_SPLIT=yjit:25%", "yjit:\u00A025%", "\u201Cyjit:25%\u201D",
     "\uFEFFyjit:25%\r\n".encode("UTF-16LE")].each do |text|
      assert_equal "yjit:25%", read { |path| File.binwrite(path, text) }, text.inspect
    end
    assert_equal("off", read { |path| File.write(path, "Off\n") })
  end

  def test_anything_else_is_a_problem
    ["", "on", "yjit:25", "yjit:101%", "yjit:-5%", "yjit\noff", "\xFF\x00\xFE".b, "x" * 100_000].each do |text|
      assert_equal "bad_setting", read { |path| File.binwrite(path, text) }, text[0, 20].inspect
    end
    assert_equal("bad_setting", read { |path| Dir.mkdir(path) })
    assert_equal("bad_setting", read { |path| File.mkfifo(path) })
  end

  def test_options_are_taken_only_where_ruby_can
    setting = "yjit:25% --yjit-mem-size=64"
    assert_equal(RUBY_VERSION.to_i >= 4 ? setting : "bad_option", read { |path| File.write(path, setting) })
    ["yjit --yjit-stats", "yjit --yjit-mem-size=0", "none --yjit-mem-size=64"].each do |text|
      assert_match(/RUBYOPT with --yjit-disable/, assert_raises(JitdashProbe::SplitProblem) { share(text) }.message)
    end
  end

  private

  def share(text) = JitdashProbe::Share.parse(text, "it")

  # Returns the setting in a file that the block makes, or the code of its problem.
  def read
    Dir.mktmpdir do |root|
      Dir.mkdir("#{root}/tmp")
      yield "#{root}/tmp/jitdash-split.txt"
      isolated do
        JitdashProbe::SplitSource.singleton_class.prepend(Module.new { define_method(:root) { root } })
        JitdashProbe::SplitSource.new.read.to_s
      rescue JitdashProbe::SplitProblem => e
        e.code
      end
    end
  end
end
