# frozen_string_literal: true

require_relative "cluster_case"

# Examples in which a split changes. The master replaces a worker only when it is told to.
class SwitchCase < ClusterCase
  WAITS = { "Switch::PAUSE" => 0.1, "Switch::SHORT_PAUSE" => 0.05, "Retirement::DRAIN" => 0.1,
            "SplitSource::ASK_EVERY" => 0.05 }.freeze
  HURRY = "app; JitdashProbe.interval = 0.1; #{WAITS.map { |name, value| "tune('#{name}', #{value});" }.join}".freeze

  Minitest.parallel_executor = Minitest::Parallel::Executor.new(6) # they mostly wait
  parallelize_me!

  private

  def start(setting, first = "nil", workers: 4, env: {})
    @pids = boot("#{HURRY} serve(#{workers}); #{first}", workers: workers, env: { "JITDASH_SPLIT" => setting, **env })
    eventually { roster.size == workers }
  end

  def switch(text, file = "tmp/jitdash-split.txt")
    FileUtils.mkdir_p("#{@folder}/tmp")
    File.write("#{@folder}/draft", text)
    File.rename("#{@folder}/draft", "#{@folder}/#{file}")
  end

  def jits = @pids.each_index.map { |slot| tell(slot, "request(1); RubyVM::YJIT.enabled?") ? "J" : "-" }.join

  def ended = @pids.each_index.select { |slot| JitdashProbe::Linux.stat(@pids[slot]).state == "Z" }

  def replace(slot) = @pids[slot] = tell(:master, "Process.wait(#{@pids[slot]}); start_worker(#{slot})")

  # Replaces so many workers as they retire, and returns their slots.
  def replace_retired(count)
    Array.new(count) do
      slots = eventually { ended.then { |all| all unless all.empty? } }
      assert_equal 1, slots.size, "more than one worker is away"
      slots.first.tap { |slot| replace(slot) }
    end.sort
  end

  def values(metric, label, slot = 0)
    page(slot).filter_map { |series, value| series[/\A#{metric}\{.*#{label}="(.*?)"/, 1] if value.positive? }.uniq
  end

  def jit_labels(pattern) = page(0).keys.grep(pattern).map { |series| series[/jit="(\w+)/, 1].to_s }

  def await_problem(code, slot = 0) = eventually { values("split_problem", "problem", slot) == [*code] }

  def await_setting(setting, slot = 0) = eventually { values("split_info", "setting", slot) == [setting] }
end
