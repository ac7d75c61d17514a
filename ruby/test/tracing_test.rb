# frozen_string_literal: true

require "tmpdir"
require_relative "culprit_case"

# Tracers that stop the JIT, and those that do not.
class TracingTest < CulpritCase
  JITS = RUBY_VERSION >= "4" ? %w[--yjit --zjit] : %w[--yjit]
  TRACERS = {
    "TracePoint.new(:raise, :call) {}.enable {}" => "TracePoint(:call)",
    "TracePoint.trace('b_return') {}.disable" => "TracePoint(:b_return)",
    "TracePoint.new {}.enable(target_thread: Thread.new { sleep })" => "TracePoint(:line)",
    "set_trace_func(proc {}); set_trace_func(nil)" => "set_trace_func"
  }.freeze
  USES = [
    "p tracer.enable { work; caller(0) }", "p tracer.enable; work; Thread.new { work }.join; p tracer.disable",
    "tracer.enable { Thread.new { work }.join }", "tracer.enable(target_thread: nil) { Thread.new { work }.join }",
    "p tracer.enable(target: method(:work)) { work }", "p(tracer.enable { break 7 })",
    "tracer.enable(target_line: 1) rescue p $!, $!.backtrace", "TracePoint.new(:nothing) {} rescue p $!",
    "TracePoint.trace(:return) { |t| seen << t.method_id }.then { |t| work; t.disable }",
    "tracer.enable { TracePoint.trace(:raise) {}.disable; TracePoint.new(:end) {}.enable {} }",
    "100.times { p TracePoint.new(:raise) { |t| seen << t.lineno }.enable { Integer('x') rescue caller(0) } }",
    "p set_trace_func(func).equal?(func); work; set_trace_func(func); set_trace_func(nil)"
  ].freeze

  def test_a_tracer_of_calls_or_lines_is_named
    JITS.product(TRACERS.to_a) do |jit, (tracer, name)|
      assert_equal ["#{name} at -e:2"], traced_by(metrics_of_ruby(jit, script: "#{READ}\n#{tracer}"))
    end
  end

  def test_harmless_tracers_are_not
    JITS.each do |jit|
      metrics = metrics_of_ruby(jit, script: <<~RUBY)
        #{CART}#{READ}
        TracePoint.new(:class, :end, :raise, :rescue, :script_compiled, :thread_begin) {}.enable
        #{READ}
        TracePoint.new(:call) {}.enable(target: Cart.instance_method(:price)) {}
        TracePoint.new(:line) {}.enable(target_line: 1) rescue nil
        TracePoint.new(:call) {}
        set_trace_func(nil)
        require "coverage"; Coverage.start(oneshot_lines: true); require "shellwords"
        100.times { #{READ} }
      RUBY
      assert_equal [0, []], [metrics[worker("jit_traced")], traced_by(metrics)]
    end
  end

  def test_a_tracer_is_blamed_only_where_a_jit_is_on_even_if_it_came_first
    tracer = "TracePoint.new(:line) {}.enable {}"
    assert_empty metrics_of_ruby(script: tracer).keys.grep(/traced/)
    assert_equal ["TracePoint(:line) at -e:1"], traced_by(metrics_of_ruby(script: "#{tracer}; RubyVM::YJIT.enable"))
  end

  def test_a_tracer_that_the_probe_did_not_see_is_found_by_its_effect
    %i[line call return b_call b_return c_call c_return].each do |event|
      early = "TracePoint.new(:#{event}) {}.enable {}; load #{PROBE.dump}; print #{READ}"
      assert_equal ["unknown"], traced_by(parse(output(early, "--yjit-call-threshold=1000"))), event
    end
    late = "#{READ}; Thread.current.set_trace_func(proc {}); Thread.current.set_trace_func(nil)"
    assert_equal ["unknown"], traced_by(metrics_of_ruby("--yjit", script: late))
    covered = "require 'coverage'; Coverage.start; #{READ}; require 'shellwords'"
    assert_equal ["Coverage"], traced_by(metrics_of_ruby("--yjit", script: covered))
  end

  def test_a_jit_that_compiles_nothing_is_not_taken_for_a_traced_one
    %w[--yjit-call-threshold=1000000 --yjit-exec-mem-size=1].each do |option|
      fill = '4000.times { |i| eval("def m%d(a) = a.to_s.size + [a, 1].max" % i); 40.times { send("m%d" % i, 1) } }'
      assert_equal 0, metrics_of_ruby(option, script: "#{fill}; 40.times { #{READ} }")[worker("jit_traced")]
    end
  end

  def test_a_tracepoint_with_a_target_is_named_when_it_repeats
    script = "#{READ}\n3.times { TracePoint.new(:call) {}.enable(target: method(:pp)) {} }"
    metrics = metrics_of_ruby("--yjit", script: script)
    assert_equal [0, 3], metrics.values_at(worker("jit_traced"), worker("jit_resets"))
    assert_equal ["TracePoint#enable(target:) at -e:2"], traced_by(metrics)
  end

  def test_a_tracer_sees_the_same_with_the_probe_as_without
    USES.each do |use|
      script = <<~RUBY
        def work = [1].each { |n| n.to_s }
        seen = []
        tracer = TracePoint.new { |t| seen << [t.event, t.path, t.lineno, t.method_id] }
        func = proc { |*event| seen << event.map { |part| part.is_a?(Binding) || part } }
        #{use}
        p seen, TracePoint.instance_method(:enable).parameters
      RUBY
      assert_equal output(script, "--yjit"), output(script, "--yjit", "-r", PROBE), use
    end
  end

  def test_a_gem_is_named_with_its_caller_and_without_the_hosts_paths
    Dir.mktmpdir do |dir|
      File.write("#{dir}/spy.rb", "def spy = eval('TracePoint.new(:call) {}.enable {}')")
      gem = "require 'rubygems'; " \
            "Gem.loaded_specs['spy'] = Gem::Specification.new('spy', '1.2').tap { _1.full_gem_path = #{dir.dump} }"
      { gem => "spy.rb:1 (gem spy 1.2), called from -e:2", "Dir.chdir('/')" => "spy.rb:1" }.each do |setup, place|
        script = "load '#{dir}/spy.rb'; #{setup}\nspy"
        assert_equal ["TracePoint(:call) at #{place}"], traced_by(metrics_of_ruby("--yjit", script: script))
      end
    end
  end

  private

  def traced_by(metrics) = culprits(metrics, "traced")

  def output(script, *options)
    out, status = Open3.capture2e(CLEAN_ENV, RbConfig.ruby, "--disable-gems", *options, "-e", script)
    assert_predicate status, :success?, out
    out
  end
end
