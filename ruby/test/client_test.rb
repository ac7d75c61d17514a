# frozen_string_literal: true

require_relative "probe_case"

# The two clients, as stand-ins that have the calls the probe makes and note them.
class ClientTest < ProbeCase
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

      %i[gauge counter histogram].each do |type|
        define_method(type) { |name, **options| metrics[name] = Metric.new(type, options, Hash.new(0)) }
      end
    end
  end

  def test_the_exporter_gets_the_last_requests_through_a_queue_of_the_probe_s_own
    sent, in_default_queue, body = isolated do
      pretend(:PrometheusExporter, Exporter)
      answer = request("PATH_INFO" => "/metrics", **route("a"))
      JitdashProbe.finish
      [Exporter.sent, Exporter.default.queue.size, answer[2]]
    end
    assert_equal [{ route: "a" }, :histogram, { buckets: JitdashProbe::BUCKETS }],
                 sent.assoc("jitdash_request_cpu_seconds").last(3)
    assert_equal [0, ["ok"]], [in_default_queue, body]
  end

  def test_a_file_store_keeps_the_newest_gauge_of_a_slot_and_counts_deaths
    metrics = with_registry(Registry::DataStores::DirectFileStore.new) { JitdashProbe.master(counts_deaths: true) }
    assert_equal({ aggregation: :most_recent }, metrics[:jitdash_process_pss_bytes].options[:store_settings])
    assert_includes metrics[:jitdash_worker_deaths_total].series, { signal: "SEGV" }
  end

  def test_a_master_stays_out_of_a_store_in_memory_and_says_why
    metrics = with_registry(Object.new) do
      assert_output(nil, /DirectFileStore/) { JitdashProbe.master(counts_deaths: true) }
    end
    assert_empty metrics
  end

  def test_a_gauge_is_withdrawn_as_zero_only_if_it_was_set
    metrics = with_registry(Object.new) do
      sink = JitdashProbe::ClientSink.new
      [["none", 1], ["none", nil], ["zjit", nil]].each { |jit, value| sink.publish(:jitdash_info, { jit: jit }, value) }
    end
    assert_equal({ { jit: "none" } => 0 }, metrics[:jitdash_info].series)
  end

  private

  def pretend(gem, client) = Object.const_set(gem, Module.new).const_set(:Client, client)

  def with_registry(store)
    isolated do
      pretend(:Prometheus, Registry).data_store = store
      yield
      Registry.metrics
    end
  end
end
