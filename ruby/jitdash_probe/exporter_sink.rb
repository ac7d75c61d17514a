# frozen_string_literal: true

module JitdashProbe
  # ExporterSink sends to prometheus_exporter's collector.
  class ExporterSink
    # The client is copied with a queue of its own. A child sends whatever the default
    # client had queued at the fork, and would count a death or a request a second time.
    # @rbs () -> void
    def initialize
      @client = default_client.dup
      { queue: Queue.new, metrics: [], worker_thread: nil, socket: nil }
        .each { |name, value| @client.instance_variable_set("@#{name}", value) }
      @metrics = METRICS.to_h do |name, (type, _, help, buckets)|
        [name, @client.register(type, name.to_s, help, ({ buckets: buckets } if buckets))]
      end
    end

    # @rbs (Symbol name, labels labels, Numeric? value) -> void
    def publish(name, labels, value) = @metrics[name].observe(value, labels)

    # The client sends twice a second.
    # @rbs () -> void
    def drain = @client.stop(wait_timeout_seconds: 1)

    private

    # The client's file uses constants of the gem's main file, which it does not load. A master that
    # has not preloaded the application may have required only the client's.
    # @rbs () -> untyped
    def default_client
      PrometheusExporter::Client.default
    rescue NameError
      require "prometheus_exporter"
      PrometheusExporter::Client.default
    end
  end
end
