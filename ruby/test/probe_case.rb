# frozen_string_literal: true

require "minitest/autorun"
require "open3"
require "rbconfig"
require "socket"
require_relative "../jitdash_probe"

# The probe keeps state for the life of a process, so each example runs in a new one.
class ProbeCase < Minitest::Test
  PROBE = File.expand_path("../jitdash_probe.rb", __dir__)
  OK = ->(_env) { [200, {}, ["ok"]] }
  CLEAN_ENV = { "RUBYOPT" => nil, "RUBY_YJIT_ENABLE" => nil, "RUBY_ZJIT_ENABLE" => nil }.freeze
  SCRAPE = { "PATH_INFO" => "/metrics", "HTTP_AUTHORIZATION" => "Bearer s3cret" }.freeze
  ENV["JITDASH_TOKEN"] = "s3cret"

  private

  # Runs the block in a fork that stands for a single-process server, and returns its value.
  def isolated
    reader, writer = IO.pipe
    pid = fork do
      JitdashProbe.instance_variable_set(:@loaded_in, Process.pid)
      JitdashProbe::StartTime.instance_variable_set(:@loaded, Time.now.to_f)
      Marshal.dump(yield, writer)
      exit!(true)
    end
    writer.close
    result = reader.read
    assert_predicate Process.wait2(pid).last, :success?
    Marshal.load(result) # rubocop:disable Security/MarshalLoad
  end

  # Runs a script in a new Ruby that has loaded the probe, and returns its metrics.
  def metrics_of_ruby(*options, script: "", env: {})
    scrape = "print JitdashProbe::Middleware.new(nil).call(#{SCRAPE})[2][0]"
    out, err, status = Open3.capture3(CLEAN_ENV.merge(env), RbConfig.ruby, "-w", *options, "-r", PROBE,
                                      "-e", script, "-e", scrape)
    assert_predicate status, :success?, err
    assert_empty err
    parse(out)
  end

  def request(app = OK, **env) = JitdashProbe::Middleware.new(app).call({ "PATH_INFO" => "/", **env })

  def route(name) = { "jitdash.route" => name }

  def scrape = parse(request(**SCRAPE)[2].join)

  def parse(text)
    text.lines.grep_v(/\A#/).to_h do |line|
      series, _, value = line.rpartition(" ")
      [series.delete_prefix("jitdash_"), Float(value)]
    end
  end

  # The requests of each route, of one half if it is given.
  def routes(metrics, half = nil)
    pattern = /\Arequest_cpu_seconds_count\{route="(.*?)"#{%(,jit="#{half}") if half}\}/
    metrics.filter_map { |series, count| [series[pattern, 1], count] if series.match?(pattern) }.to_h
  end

  def worker(name, slot = 0) = %(#{name}{worker="#{slot}",role="worker"})

  # Polls until the block returns something, and returns that.
  def eventually
    600.times do
      result = yield
      return result if result

      sleep 0.1
    end
    flunk "waited a minute in vain"
  end

  def free_port = TCPServer.open("127.0.0.1", 0) { |server| server.addr[1] }

  # Returns the whole answer, or nil if nothing listens.
  def get(port, path = "/metrics", *headers)
    TCPSocket.open("127.0.0.1", port) do |socket|
      socket.write(["GET #{path} HTTP/1.1", *headers, "", ""].join("\r\n"))
      socket.read
    end
  rescue Errno::ECONNREFUSED, Errno::ECONNRESET
    nil
  end

  def cpu_time = Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID)

  def burn(seconds)
    stop = cpu_time + seconds
    nil while cpu_time < stop
  end
end
