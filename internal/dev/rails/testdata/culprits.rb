# frozen_string_literal: true

# Middleware that does to the JIT what some gems do. The tests know its lines by number.
class Culprits
  RATE = 2
  Plain = Module.new { def plain = 1 }

  def initialize(app)
    @app = app
    TracePoint.new(:raise, :class) { nil }.enable
  end

  def call(env)
    40.times { |count| price(count) }
    Module.new.const_set(:UNREAD, 1)
    Class.new { def price = 1 }.new.extend(Plain)
    TracePoint.new(:class) { nil }.enable { nil }
    query = env["QUERY_STRING"]
    TracePoint.new(:call) { nil }.enable { nil } if query.include?("trace")
    Module.new.const_set(:RATE, 1) if query.include?("rate")
    @app.call(env)
  end

  def price(count) = count * RATE
end

Rails.application.config.middleware.use(Culprits)
