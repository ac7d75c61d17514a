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

  def test_an_old_answer_does_not_undo_a_newer_one
    start(nil, FLAG, workers: 2)
    tell(0, "$source = JitdashProbe::SplitSource.new; $source.read(wait: 60); nil")
    switch("nil", "flag")
    replace_retired(1)
    assert_nil tell(0, "tune('SplitSource::ASK_EVERY', 999); $source.read&.to_s")
    assert_equal "--", jits
  end

  def test_a_callable_that_keeps_changing_is_left_at_off
    start(nil, "#{FLAG}; tune('Retirement::DRAIN', 999)")
    switch("($flips = $flips.to_i + 1).even? && :yjit", "flag")
    eventually { stderr.include?("only off is followed") }
    await_setting("off")
  end
end
