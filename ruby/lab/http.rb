# frozen_string_literal: true

require "time"

module Lab
  # HTTP serves a Rack application to jitdash and Prometheus: GET alone, one request to a connection.
  module HTTP
    MAX_LINE = 8192
    MAX_HEADERS = 100
    PATIENCE = 5 # seconds for a client to begin its request

    class << self
      # @rbs (TCPServer listener, untyped app) -> void
      def serve(listener, app)
        loop do
          client = listener.accept
          env = read_request(client)
          write_response(client, *app.call(env)) if env
        rescue Errno::EPIPE, Errno::ECONNRESET, Errno::ECONNABORTED
          next
        ensure
          client&.close
        end
      end

      private

      # @rbs (TCPSocket client) -> Hash[String, String]?
      def read_request(client)
        return unless client.wait_readable(PATIENCE) && (target = client.gets(MAX_LINE)&.[](/\AGET (\S+) /, 1))

        path, _, query = target.partition("?")
        { "PATH_INFO" => path, "QUERY_STRING" => query, **read_headers(client) }
      end

      # @rbs (TCPSocket client) -> Hash[String, String]
      def read_headers(client)
        lines = client.each_line(MAX_LINE, chomp: true).lazy.take_while { |line| !line.empty? }
        lines.first(MAX_HEADERS).to_h do |line|
          name, _, value = line.partition(":")
          ["HTTP_#{name.upcase.tr("-", "_")}", value.strip]
        end
      end

      # @rbs (TCPSocket client, Integer status, Hash[String, String] headers, Array[String] body) -> void
      def write_response(client, status, headers, body)
        fields = { **headers, "date" => Time.now.httpdate, "content-length" => body.sum(&:bytesize),
                              "connection" => "close", "x-pid" => Process.pid }
        client.write("HTTP/1.1 #{status} \r\n", *fields.map { |name, value| "#{name}: #{value}\r\n" }, "\r\n", *body)
      end
    end
  end
end
