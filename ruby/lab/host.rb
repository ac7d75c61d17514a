# frozen_string_literal: true

# One host of the lab. It prints the loopback ports of its application and of its
# metrics, and runs until its standard input closes, as it does however jitdash ends.

require "json"
require "socket"
require_relative "../jitdash_probe"
require_relative "app"
require_relative "http"

module Lab
  # Relay sends a worker's metrics to its master, where they outlive the worker.
  class Relay
    # @rbs (IO pipe) -> void
    def initialize(pipe)
      @pipe = pipe
    end

    # @rbs (Symbol name, Hash[Symbol, String] labels, Numeric? value) -> void
    def publish(name, labels, value) = @pipe.write("#{JSON.generate([name, labels, value])}\n")

    # Copies what a worker sends into a page until the worker ends, perhaps in mid-line.
    # @rbs (IO pipe, JitdashProbe::Page page) -> void
    def self.receive(pipe, page)
      pipe.each_line do |line|
        next unless line.end_with?("\n")

        name, labels, value = JSON.parse(line, symbolize_names: true)
        page.publish(name.to_sym, labels, value)
      end
    end
  end

  # Host is a master that serves the metrics and keeps one forked worker alive.
  class Host
    RESPAWN_PAUSE = 0.2 # seconds

    # @rbs () -> void
    def initialize
      @app = JitdashProbe::Middleware.new(App.new(Forum.seed))
      @page = JitdashProbe::Page.new
      @web, @metrics = Array.new(2) { TCPServer.new("127.0.0.1", 0) }
    end

    # @rbs () -> void
    def run
      JitdashProbe.interval = 0.25
      JitdashProbe.sink = @page
      JitdashProbe.master(counts_deaths: true)
      exit_with_parent
      Thread.new { HTTP.serve(@metrics, method(:scrape)) }.abort_on_exception = true
      $stdout.sync = true
      puts "#{@web.addr[1]} #{@metrics.addr[1]}"
      loop { supervise_worker }
    end

    private

    # @rbs (Hash[String, untyped] _env) -> Array[untyped]
    def scrape(_env) = [200, { "content-type" => JitdashProbe::Page::CONTENT_TYPE }, [@page.to_s]]

    # @rbs () -> void
    def exit_with_parent
      Thread.new do
        $stdin.read
        exit!(true)
      end
    end

    # @rbs () -> void
    def supervise_worker
      IO.pipe do |reader, writer|
        pid = fork { work(writer) }
        writer.close
        Relay.receive(reader, @page)
        JitdashProbe.worker_exited(Process.wait2(pid).last)
      end
      sleep RESPAWN_PAUSE
    end

    # @rbs (IO pipe) -> void
    def work(pipe)
      exit_with_parent
      @metrics.close
      JitdashProbe.sink = Relay.new(pipe)
      JitdashProbe.worker(0)
      HTTP.serve(@web, method(:answer))
    end

    # The master hears of each request at once, so that jitdash need not wait for its timings.
    # @rbs (Hash[String, untyped] env) -> Array[untyped]
    def answer(env) = @app.call(env).tap { JitdashProbe.reporter.flush }
  end
end

Process.setrlimit(:CORE, 0)
Lab::Host.new.run
