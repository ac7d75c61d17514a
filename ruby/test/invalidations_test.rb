# frozen_string_literal: true

require_relative "culprit_case"

# Code that keeps throwing compiled code away, and code that only looks as if it did.
class InvalidationsTest < CulpritCase
  FIND = { "JITDASH_FIND_INVALIDATIONS" => "1" }.freeze

  def test_lines_that_keep_throwing_code_away_are_named_and_decoys_are_not
    decoys = "Module.new.const_set(:ARGV, 1); Class.new { def price = 1 }; Object.new.extend(Plain)"
    {
      "Module.new.const_set(:RATE, 1)" => "Defining the constant RATE",
      "Object.new.extend(Rated)" => "Object#extend",
      "Cart.remove_method(:price); Cart.define_method(:price) { |count| count }" => "Redefining the method price",
      "Cart.remove_method(:unused); Cart.define_method(:unused) { 1 }" => nil
    }.each do |line, name|
      script = "#{CART}ARGV.size; serve(50) {}; #{READ}; serve(300) do\n#{decoys}\n#{line}\n#{decoys}\nend"
      named = culprits(metrics_of_ruby("--yjit", script: script, env: FIND), "invalidated")
      assert_equal [*("#{name} at -e:12" if name)], named, line
    end
  end

  def test_without_the_setting_constants_are_counted_and_no_class_is_hooked
    script = "#{CART}#{READ}; serve(300) { Module.new.const_set(:RATE, 1) }; #{READ}\n" \
             "abort if Module.ancestors[0] != Module"
    metrics = metrics_of_ruby("--yjit", script: script)
    assert_includes 290..400, metrics[worker("jit_constant_invalidations")]
    assert_empty culprits(metrics, "invalidated")
  end

  def test_only_a_few_lines_are_named
    line = "Cart.remove_method(:price); Cart.define_method(:price) { |n| n }; 40.times { Cart.new.total }\n"
    script = "#{CART}#{READ}; serve(30) do\n#{line * 10}end"
    assert_equal 5, culprits(metrics_of_ruby("--yjit", script: script, env: FIND), "invalidated").size
  end
end
