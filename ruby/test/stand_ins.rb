# frozen_string_literal: true

# Exporter stands in for PrometheusExporter::Client.
class Exporter
  Metric = Struct.new(:client, :type, :name, :opts) do
    def observe(value, keys) = client.deliver([name, value, keys, type, opts])
  end

  attr_reader :queue

  def self.sent = (@sent ||= [])
  def self.default = (@default ||= new)
  def initialize = (@queue = Queue.new)
  def register(type, name, _help, opts) = Metric.new(self, type, name, opts)
  def deliver(message) = @queue << message
  def stop(**) = @queue.size.times { Exporter.sent << @queue.pop }
end

# Registry stands in for Prometheus::Client and its registry.
class Registry
  module DataStores
    DirectFileStore = Class.new
  end

  Metric = Struct.new(:type, :options, :series) do
    def values = series.dup
    def set(value, labels:) = series[labels] = value
    def increment(by:, labels:) = series[labels] += by
    def observe(_value, labels:) = series[labels] += 1
  end

  class << self
    attr_accessor :data_store

    def config = self
    def registry = self
    def metrics = (@metrics ||= {})
    def get(name) = metrics[name]
    def unregister(name) = metrics.delete(name)

    %i[gauge counter histogram].each do |type|
      define_method(type) { |name, **options| metrics[name] = Metric.new(type, options, Hash.new(0)) }
    end
  end
end

# ForkSafety stands in for Pitchfork::Info.
module ForkSafety
  singleton_class.attr_accessor :workers_count
  def self.fork_safe? = !@unsafe
  def self.no_longer_fork_safe! = (@unsafe = true)
end
