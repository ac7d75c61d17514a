# frozen_string_literal: true

require "tmpdir"
require_relative "probe_case"

# JITDASH_DISABLE.
class DisableTest < ProbeCase
  # Uses the probe in every documented way, and prints what has changed in the process.
  SCRIPT = <<~RUBY.freeze
    classes = [Object, Kernel.singleton_class, Process.singleton_class, RubyVM::YJIT.singleton_class]
    state = -> { { hooks: classes.map(&:ancestors), threads: Thread.list, jit: RubyVM::YJIT.enabled?,
                   libraries: $LOADED_FEATURES.grep_v(/jitdash/), files: Dir.children(ENV["TMPDIR"]) } }
    before = state.call
    require #{PROBE.dump}
    JitdashProbe.ignored << "/status"
    JitdashProbe.attach(nil) if JitdashProbe.disabled?
    JitdashProbe.master(counts_deaths: true)
    JitdashProbe.worker(1)
    app = ->(_) { [200, {}, []] }
    changed = JitdashProbe::Middleware.new(app).equal?(app) ? [] : [:middleware]
    print (changed + state.call.reject { |name, now| before[name] == now }.keys).join(" ")
  RUBY

  def test_a_disabled_probe_changes_nothing_and_its_calls_still_work
    %w[1 true].each { |value| assert_equal "", changes(value, "JITDASH_SPLIT" => "yjit", "JITDASH_PORT" => "x") }
  end

  def test_zero_or_nothing_leaves_it_on
    ["0", "", "false"].each { |value| assert_equal "middleware hooks threads", changes(value) }
  end

  private

  def changes(value, env = {})
    Dir.mktmpdir do |tmp|
      environment = CLEAN_ENV.merge("JITDASH_DISABLE" => value, "TMPDIR" => tmp, **env)
      Open3.capture2e(environment, RbConfig.ruby, "-e", SCRIPT).first
    end
  end
end
