# frozen_string_literal: true

require_relative "probe_case"

# Runs a small hot loop beside code that the probe should blame, or leave alone.
class CulpritCase < ProbeCase
  parallelize_me!

  READ = "JitdashProbe.reporter.page"
  CART = <<~RUBY
    class Cart
      RATE = 2
      def price(count) = count * RATE
      def total = (1..3).sum { |count| price(count) }
      def unused = 0
    end
    module Rated; RATE = 3; end
    module Plain; def plain = 1; end
    def serve(times) = times.times { yield; 40.times { Cart.new.total } }
  RUBY

  private

  # Without RubyGems, Ruby starts in a fifth of the time.
  def metrics_of_ruby(*options, **rest) = super("--disable-gems", *options, **rest)

  def culprits(metrics, kind) = metrics.keys.filter_map { |series| series[/\Ajit_#{kind}_by\{.*culprit="(.*)"/, 1] }
end
