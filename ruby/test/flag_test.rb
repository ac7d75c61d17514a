# frozen_string_literal: true

require_relative "switch_case"

# A split that a callable steers.
class FlagTest < SwitchCase
  FLAG = "JitdashProbe.split = -> { eval(File.read('flag')) }; File.write('flag', ':yjit')"

  def test_a_callable_steers_and_its_failures_change_nothing
    start(nil, "#{FLAG}; tune('SplitSource::PATIENCE', 2)", workers: 2)
    { "raise 'down'" => "raised RuntimeError: down", "sleep" => "did not answer", "exit" => "raised SystemExit" }
      .each do |code, said|
      switch(code, "flag")
      eventually { stderr.include?(said) }
      await_problem("callable_failed")
      switch(":yjit", "flag")
      await_problem(nil)
    end
    assert_equal "-J", jits
    switch("nil", "flag")
    assert_equal [[1], "--"], [replace_retired(1), jits]
  end

  def test_a_callable_that_keeps_changing_is_left_at_off
    start(nil, "#{FLAG}; tune('Retirement::DRAIN', 999)")
    switch("($flips = $flips.to_i + 1).even? && :yjit", "flag")
    eventually { stderr.include?("only off is followed") }
    await_setting("off")
  end
end
