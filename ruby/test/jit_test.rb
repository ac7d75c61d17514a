# frozen_string_literal: true

require_relative "probe_case"

# The JIT gauges, read from Rubies started with real options.
class JITTest < ProbeCase
  MIB = 1 << 20
  WORK = "def work(n) = n + 1; 100.times { |n| work(n) }"
  FILL = '6000.times { |i| eval("def m%d(a) = a.to_s.size + [a, 1].max" % i); 40.times { send("m%d" % i, 1) } }'
  RUBY_33 = RUBY_VERSION.start_with?("3.3.")
  CAP_OPTION, CAP = RUBY_33 ? %w[--yjit-exec-mem-size jit_code_limit_bytes] : %w[--yjit-mem-size jit_limit_bytes]

  def test_without_a_jit_there_is_only_the_flag
    metrics = metrics_of_ruby
    assert_equal({ worker("jit_enabled") => 0 }, metrics.select { |series, _| series.start_with?("jit_") })
    assert_equal [info("none")], metrics.keys.grep(/\Ainfo/)
  end

  def test_yjit_reports_its_code_and_default_cap
    metrics = metrics_of_ruby("--yjit", script: WORK)
    assert_equal [1, 1], metrics.values_at(info("yjit"), worker("jit_enabled"))
    %w[jit_code_bytes jit_metadata_bytes jit_compiled_iseqs jit_compile_seconds].each do |name|
      assert_operator metrics.fetch(worker(name)), :>, 0
    end
    assert_equal (RUBY_33 ? 48 : 128) * MIB, metrics[worker(CAP)]
    refute_includes metrics, worker("jit_ratio")
  end

  def test_statistics_add_side_exits_and_the_ratio_where_ruby_counts_it
    metrics = metrics_of_ruby("--yjit-stats=quiet", script: WORK)
    assert_includes metrics, worker("jit_side_exits")
    ratio = metrics[worker("jit_ratio")]
    RUBY_VERSION < "4" ? assert_includes(0.0..1.0, ratio) : assert_nil(ratio)
  end

  def test_the_exported_cap_is_the_one_at_which_compiling_stops
    metrics = metrics_of_ruby("#{CAP_OPTION}=3", script: FILL, env: { "RUBYOPT" => "#{CAP_OPTION}=1" })
    used = metrics[worker("jit_code_bytes")] + (RUBY_33 ? 0 : metrics[worker("jit_metadata_bytes")])
    assert_equal MIB, metrics[worker(CAP)]
    assert_in_delta 1, used / MIB, 0.04
  end

  def test_a_cap_is_expected_only_when_that_is_set_and_a_jit_runs
    env = { "JITDASH_EXPECT_CAP" => "1" }
    found = [metrics_of_ruby("--yjit", env: env), metrics_of_ruby("--yjit"), metrics_of_ruby(env: env)]
    assert_equal([1, nil, nil], found.map { |metrics| metrics[worker("jit_cap_expected")] })
  end

  def test_a_cap_hidden_by_the_process_title_is_not_guessed
    script = "$0 = 'server'; load #{PROBE.dump}; print JitdashProbe.reporter.page"
    out, = Open3.capture2(CLEAN_ENV, RbConfig.ruby, "#{CAP_OPTION}=7", "-e", script)
    assert_equal [1, nil], parse(out).values_at(worker("jit_enabled"), worker(CAP))
  end

  def test_a_jit_enabled_late_replaces_none
    metrics = metrics_of_ruby(script: "JitdashProbe.reporter.page; RubyVM::YJIT.enable")
    assert_equal [info("yjit")], metrics.keys.grep(/\Ainfo/)
  end

  if RUBY_VERSION >= "4"
    def test_the_cap_given_to_enable
      assert_equal 200 * MIB, metrics_of_ruby(script: "RubyVM::YJIT.enable(mem_size: 200)")[worker(CAP)]
    end

    def test_zjit
      metrics = metrics_of_ruby("--zjit", "--zjit-mem-size=64", script: WORK)
      assert_equal [1, 64 * MIB], metrics.values_at(info("zjit"), worker(CAP))
      assert_operator metrics.values_at(worker("jit_code_bytes"), worker("jit_metadata_bytes")).min, :>, 0
    end
  end

  private

  def info(jit) = %(info{worker="0",role="worker",jit="#{jit}",ruby_version="#{RUBY_VERSION}"})
end
