# frozen_string_literal: true

module JitdashProbe
  # Listener serves the page on a port of its own. Under a forking server one worker
  # holds the port, and the others keep trying, so that one takes over when it ends.
  # A web server without workers opens the port at its first request.
  class Listener
    MAX_CLIENTS = 8 # the oldest is dropped, so that idle connections cannot pile up
    MAX_LINE = 8192
    MAX_HEADERS = 100
    HELD = "port" # the file by which a worker tells the others that the port is their server's

    # @rbs (Reporter reporter) -> void
    def initialize(reporter)
      require "socket"
      @reporter = reporter
      @clients = []
      @failures = 0
    end

    # @rbs () -> void
    def open
      listen unless @server
      Directory.write(HELD, "") if @server && Directory.shared? && !Directory.read(HELD)
    end

    # @rbs () -> void
    def close = [@server, *@clients].each { |socket| socket&.close }

    private

    # @rbs () -> void
    def listen
      @server = TCPServer.new(JitdashProbe.bind, port)
      JitdashProbe.background { accept_all(@server) }
    rescue SystemCallError, SocketError, ArgumentError => e
      return if e.is_a?(Errno::EADDRINUSE) && ((@failures += 1) < 3 || Directory.read(HELD))

      JitdashProbe.warn_once("cannot listen on #{JitdashProbe.bind}:#{JitdashProbe.port}: #{e.message}")
    end

    # @rbs () -> Integer
    def port
      number = Integer(JitdashProbe.port, 10, exception: false)
      number&.between?(1, 65_535) ? number : raise(ArgumentError, "JITDASH_PORT must be a number from 1 to 65535")
    end

    # @rbs (TCPServer server) -> void
    def accept_all(server)
      until server.closed?
        begin
          admit(server.accept)
        rescue IOError, SystemCallError
          sleep 0.1 # it was closed, or the process is out of descriptors for now
        end
      end
    end

    # @rbs (TCPSocket client) -> void
    def admit(client)
      @clients = [*@clients.reject(&:closed?), client]
      @clients.first.close if @clients.size > MAX_CLIENTS
      JitdashProbe.background { serve(client) }
    end

    # @rbs (TCPSocket client) -> void
    def serve(client)
      path = client.binmode.gets(MAX_LINE)&.[](/\AGET ([^ ?]+)/, 1)
      env = { "REMOTE_ADDR" => client.remote_address.ip_address, **read_headers(client) }
      write(client, *answer(path, env))
    rescue IOError, SystemCallError
      nil # the client has gone
    ensure
      client.close
    end

    # @rbs (String? path, env env) -> response
    def answer(path, env)
      own = JitdashProbe.path || "/metrics"
      return Endpoint.plain(404, "the page is GET #{own}") unless path == own

      allowed = JitdashProbe.token ? Access.token?(env) : Access.public? || Access.neighbour?(env)
      allowed ? Endpoint.page(@reporter) : refusal
    end

    # @rbs () -> response
    def refusal
      if JitdashProbe.token
        advice = "give jitdash the application's JITDASH_TOKEN, or send it as a bearer token."
        Endpoint.plain(401, advice, { "www-authenticate" => "Bearer" })
      else
        Endpoint.plain(403, "set JITDASH_TOKEN to read this page through a proxy or from a public address.")
      end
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
    def write(client, status, headers, body)
      reason = { 200 => "OK", 401 => "Unauthorized", 403 => "Forbidden", 404 => "Not Found" }.fetch(status, "Error")
      fields = { **headers, "connection" => "close" }
      client.write("HTTP/1.1 #{status} #{reason}\r\n", *fields.map { |pair| "#{pair.join(": ")}\r\n" }, "\r\n", *body)
    end
  end
end
