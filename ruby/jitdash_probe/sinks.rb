# frozen_string_literal: true

module JitdashProbe
  # Sinks chooses where a process publishes: through the application's client if that can carry
  # the metrics of the whole host, and otherwise on the probe's own page.
  module Sinks
    class << self
      # @rbs () -> _Sink
      def choose = JitdashProbe.sink || (client || SharedPage).new

      # Whether the metrics go anywhere but the probe's own page.
      # @rbs () -> bool
      def external? = !(JitdashProbe.sink || client).nil?

      # Whether a client has been set up since a sink was chosen.
      # @rbs (_Sink sink) -> bool
      def outdated?(sink) = sink.is_a?(Page) && !sink.equal?(JitdashProbe.sink) && external?

      # Whether the application may have a page of its own, from a client that the probe cannot use.
      # @rbs () -> bool
      def unusable_client? = !(defined?(Prometheus::Client) || defined?(PrometheusExporter::Client)).nil?

      # @rbs (?String advice) -> void
      def warn_of_unshared_store(advice = "The probe serves its own page instead")
        return if external? || JitdashProbe.port || !defined?(Prometheus::Client::DataStores)

        JitdashProbe.advise("prometheus-client needs its DirectFileStore to carry the metrics of forked processes. " \
                            "#{advice}")
      end

      private

      # Discourse's collector takes only its own kinds of metric, and the mmap client has no DataStores.
      # @rbs () -> (singleton(ExporterSink) | singleton(ClientSink))?
      def client
        return if JitdashProbe.port
        return ExporterSink if defined?(PrometheusExporter::Client) && !defined?(DiscoursePrometheus)

        ClientSink if defined?(Prometheus::Client::DataStores) && (ClientSink.shared? || alone?)
      end

      # A store in memory is one process's, and a master's would reach its workers frozen.
      # @rbs () -> bool
      def alone? = !Server.forked? && Server.known_master.nil?
    end
  end
end
