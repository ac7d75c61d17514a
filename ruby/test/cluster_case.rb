# frozen_string_literal: true

require "fileutils"
require "tmpdir"
require_relative "probe_case"

# Examples that run forking_server.rb.
class ClusterCase < ProbeCase
  SERVER = File.expand_path("forking_server.rb", __dir__)
  REQUESTS = 'requests_total{status="2xx"}'

  def setup
    @tmp = Dir.mktmpdir
    @servers = []
  end

  def teardown
    @servers.each(&:close)
    FileUtils.rm_rf(@tmp)
  end

  private

  # Starts a server, which the other methods then address. Its master first runs some Ruby: "app" preloads.
  def boot(first = "nil", workers: 2, env: {})
    @folder = Dir.mktmpdir(nil, @tmp)
    environment = CLEAN_ENV.merge("TMPDIR" => @tmp, **env)
    @servers << IO.popen([environment, RbConfig.ruby, SERVER, { chdir: @folder, err: "#{@folder}/stderr" }], "w")
    tell(:master, "#{first}; nil")
    Array.new(workers) { |slot| tell(:master, "start_worker(#{slot})") }
  end

  def tell(process, code)
    socket = eventually { connect(process) }
    socket.puts(code)
    Marshal.load(socket) # rubocop:disable Security/MarshalLoad
  rescue EOFError, Errno::ECONNRESET
    nil # the code has ended the process
  ensure
    socket&.close
  end

  def connect(process)
    UNIXSocket.new(File.join(@folder, process.to_s))
  rescue Errno::ENOENT, Errno::ECONNREFUSED
    nil
  end

  # Ends a worker with some Ruby, and has the master reap it.
  def end_worker(slot, code, reaping = "status")
    pid = tell(slot, "Process.setrlimit(:CORE, 0); Process.pid")
    tell(slot, "#{code}; sleep")
    tell(:master, "status = Process.wait2(#{pid}).last; #{reaping}; nil")
  end

  def page(slot) = parse(tell(slot, "scrape")[2].join)

  def slots(metrics) = metrics.keys.filter_map { |series| series[/\Aprocess_pss_bytes\{worker="(\w+)"/, 1] }.sort

  def deaths(metrics)
    metrics.select { |series, count| series.start_with?("worker_deaths") && count.positive? }
           .transform_keys { |series| series.scan(/"(.*?)"/).join(" ") }
  end

  # Another worker may be in the middle of counting a death, so this waits until it is off the roster.
  def settled_page(slot, *living)
    eventually { slots(page(slot)) == [*living.map(&:to_s), "master"] && roster.size == living.size }
    living.each { |each| tell(each, "JitdashProbe.flush") }
    page(slot)
  end

  def stderr = File.read("#{@folder}/stderr")

  def roster = Dir.glob("#{@tmp}/jitdash-probe-*/*.worker")
end
