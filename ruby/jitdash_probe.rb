# frozen_string_literal: true

# The jitdash probe (MIT licence) exports JIT health, memory, worker deaths and
# each request's CPU time, through prometheus_exporter or prometheus-client if
# the application has one, and otherwise at /metrics.
#
# Rails: save this file as config/initializers/jitdash_probe.rb.
# Rack:  require it in config.ru, and add `use JitdashProbe::Middleware`.
#
# To count crashes, end the config file of pitchfork, Puma or Unicorn with the
# following, after loading and configuring the metrics client there:
#
#   require_relative "initializers/jitdash_probe"
#   JitdashProbe.attach(self)

# Rails loads the file a second time if the server's config has required it.
if defined?(JitdashProbe)
  JitdashProbe.install
  return
end

# Requests only queue their timings. A thread in each process publishes them.
module JitdashProbe
  # Seconds, from 1 ms to 10 s, each about 1.47 times the last.
  BUCKETS = [*(-4..-1).flat_map { |power| [10, 15, 22, 33, 47, 68].map { |n| (n * (10r**power)).to_f } }, 10.0].freeze
  CRASHES = %w[SEGV ABRT BUS ILL FPE KILL].freeze
  PROCESS = %i[worker role].freeze

  METRICS = {
    jitdash_request_duration_seconds: [:histogram, %i[route], "Time to answer a request."],
    jitdash_request_cpu_seconds: [:histogram, %i[route], "CPU time of the request's thread."],
    jitdash_requests_total: [:counter, %i[status], "Requests by status class. An exception is a 5xx."],
    jitdash_worker_deaths_total: [:counter, %i[signal], "Workers ended by a signal."],
    jitdash_process_cpu_seconds_total: [:counter, PROCESS, "CPU time of the process."],
    jitdash_process_pss_bytes: [:gauge, PROCESS, "Resident memory, with shared pages divided among their users."],
    jitdash_process_rss_bytes: [:gauge, PROCESS, "Resident memory."],
    jitdash_process_start_time_seconds: [:gauge, PROCESS, "When the process started or was forked."],
    jitdash_refork_generation: [:gauge, PROCESS, "pitchfork's refork generation."],
    jitdash_info: [:gauge, [*PROCESS, :jit, :ruby_version], "1 for the JIT and the Ruby in use."],
    jitdash_jit_enabled: [:gauge, PROCESS, "1 if a JIT is on."],
    jitdash_jit_code_bytes: [:gauge, PROCESS, "Machine code."],
    jitdash_jit_metadata_bytes: [:gauge, PROCESS, "The JIT's own data."],
    jitdash_jit_limit_bytes: [:gauge, PROCESS, "Cap on code and metadata together."],
    jitdash_jit_code_limit_bytes: [:gauge, PROCESS, "Cap on code alone."],
    jitdash_jit_compiled_iseqs: [:gauge, PROCESS, "Methods and blocks compiled."],
    jitdash_jit_compile_seconds: [:gauge, PROCESS, "Time spent compiling."],
    jitdash_jit_compile_failures: [:gauge, PROCESS, "Compilations that failed."],
    jitdash_jit_invalidations: [:gauge, PROCESS, "Compiled blocks invalidated."],
    jitdash_jit_code_gcs: [:gauge, PROCESS, "Times that all code was collected."],
    jitdash_jit_side_exits: [:gauge, PROCESS, "Exits from compiled code to the interpreter."],
    jitdash_jit_ratio: [:gauge, PROCESS, "Share of instructions run in compiled code."]
  }.freeze

  # @rbs!
  #   type labels = Hash[Symbol, String]
  #   interface _Sink
  #     # Adds to a counter or a histogram, or sets a gauge. nil withdraws a gauge.
  #     def publish: (Symbol name, labels labels, Numeric? value) -> void
  #   end

  @lock = Mutex.new
  @warned = {}
  @loaded_in = Process.pid
  @interval = 15
  @max_routes = 100
  @path = "/metrics"

  class << self
    attr_accessor :interval #: Numeric -- seconds between readings of the process
    attr_accessor :max_routes #: Integer -- further routes are reported as "other"
    attr_accessor :path #: String? -- where the plain endpoint answers
    attr_accessor :sink #: _Sink? -- replaces the client that would be detected

    # Puts the middleware in front of a Rails application.
    # @rbs () -> void
    def install
      return if @installed || !defined?(Rails.application) || !Rails.application

      @installed = true
      guard { Rails.application.config.middleware.insert_before(0, Middleware) }
    end

    # Adds the probe to the hooks of a pitchfork, Unicorn or Puma config.
    # @rbs (untyped config) -> void
    def attach(config)
      guard { config.respond_to?(:after_worker_exit) ? attach_to_unicorn_family(config) : attach_to_puma(config) }
    end

    # Reports this process as the master. Pass counts_deaths only if worker_exited will be called.
    # @rbs (?counts_deaths: bool) -> void
    def master(counts_deaths: false)
      guard { start("master", "master").expect(:jitdash_worker_deaths_total, :signal, counts_deaths ? CRASHES : []) }
    end

    # Reports this process as the worker in a slot, which its successor will reuse.
    # @rbs (Integer | String slot, ?Integer? generation) -> void
    def worker(slot, generation = nil) = guard { start("worker", slot.to_s, generation) }

    # Counts a worker's death, in the master.
    # @rbs (Process::Status status) -> void
    def worker_exited(status)
      guard { start("master", "master").died(Signal.signame(status.termsig) || "other") if status.signaled? }
    end

    # Returns this process's reporter. A process that no hook has named is a worker.
    # @rbs () -> Reporter
    def reporter = current || start("worker", *slot_and_generation)

    # Publishes what is queued.
    # @rbs () -> void
    def flush = guard { current&.flush }

    # Publishes the last requests of a process that is about to exit.
    # @rbs () -> void
    def finish = guard { current&.finish }

    # Runs a block, and turns an error into a warning.
    # @rbs [T] () { () -> T } -> T?
    def guard
      yield
    rescue StandardError, ScriptError => e
      warn_once(e.class, "#{e.class}: #{e.message}")
    end

    # @rbs (Object key, String text) -> nil
    def warn_once(key, text)
      warn("jitdash probe: #{text}") unless @warned[key]
      @warned[key] = true
      nil
    rescue StandardError
      nil
    end

    private

    # A forked child leaves its parent's reporter alone, with all that it had queued.
    # @rbs () -> Reporter?
    def current = (@reporter if @reporter&.pid == Process.pid)

    # @rbs (String role, String slot, ?Integer? generation) -> Reporter
    def start(role, slot, generation = nil)
      @lock.synchronize { current || (@reporter = Reporter.new(sink || detect_sink(role), role, slot, generation)) }
    end

    # The client is looked for at first use, when the application has configured it.
    # @rbs (String role) -> _Sink
    def detect_sink(role)
      return ExporterSink.new if defined?(PrometheusExporter::Client)
      return ClientSink.new if ClientSink.shared?

      if role != "worker" || Process.pid != @loaded_in
        warn_once(:unshared, "a forking server needs prometheus_exporter, or prometheus-client with its " \
                             "DirectFileStore, set up in every process: a scrape cannot see all of them otherwise")
      end
      # Workers would inherit a master's figures from a store in memory, and serve them frozen.
      role == "worker" && defined?(Prometheus::Client::DataStores) ? ClientSink.new : Page.new
    end

    # Puma, Unicorn and pitchfork all put the slot in the process title.
    # @rbs () -> [String, Integer?]
    def slot_and_generation
      title = (Linux.read("cmdline") || $PROGRAM_NAME).b
      slot = title[/worker[ \[](\d+)/, 1] || (Process.pid == @loaded_in ? "0" : "pid#{Process.pid}")
      [slot.encode("UTF-8"), title[/\(gen:(\d+)\)/, 1]&.to_i]
    end

    # @rbs (untyped config) -> void
    def attach_to_unicorn_family(config)
      chain(config, :after_worker_exit) { |_, _, status| worker_exited(status) }
      if config.respond_to?(:after_mold_fork)
        chain(config, :after_monitor_ready) { master(counts_deaths: true) }
        chain(config, :after_mold_fork) { |_, mold| guard { start("mold", "mold", mold.generation) } }
        chain(config, :after_worker_fork) { |_, child| worker(child.nr, child.generation) }
      else
        chain(config, :before_fork) { master(counts_deaths: true) }
      end
    end

    # These servers keep one block for each hook, so the application's own is wrapped.
    # @rbs (untyped config, Symbol name) { (*untyped) -> void } -> void
    def chain(config, name, &hook)
      earlier = config.set[name]
      config.set[name] = lambda do |*args|
        earlier.call(*args) if earlier.respond_to?(:call)
        hook.call(*args)
      end
    end

    # Older Pumas have no hook that sees how a worker ended.
    # @rbs (untyped config) -> void
    def attach_to_puma(config)
      counts_deaths = config.respond_to?(:after_worker_shutdown)
      config.before_fork { JitdashProbe.master(counts_deaths: counts_deaths) }
      config.after_worker_shutdown { |child| JitdashProbe.worker_exited(child.process_status) } if counts_deaths
    end
  end

  # Middleware times each request, and serves the plain endpoint.
  class Middleware
    # @rbs (untyped app) -> void
    def initialize(app)
      @app = app
    end

    # @rbs (Hash[String, untyped] env) -> Array[untyped]
    def call(env)
      reporter = JitdashProbe.guard { JitdashProbe.reporter }
      return @app.call(env) unless reporter

      page = JitdashProbe.guard { reporter.page } if env["PATH_INFO"] == JitdashProbe.path
      page ? [200, { "content-type" => Page::CONTENT_TYPE }, [page]] : measure(env, reporter)
    end

    private

    # @rbs (Hash[String, untyped] env, Reporter reporter) -> Array[untyped]
    def measure(env, reporter)
      wall = Process.clock_gettime(Process::CLOCK_MONOTONIC)
      cpu = Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID)
      response = @app.call(env)
    ensure
      JitdashProbe.guard do
        cpu = Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID) - cpu
        wall = Process.clock_gettime(Process::CLOCK_MONOTONIC) - wall
        reporter.record(route(env), response ? response[0].to_i : 500, wall, cpu)
      end
    end

    # The path is never used: visitors choose it, and it may hold personal data.
    # @rbs (Hash[String, untyped] env) -> String?
    def route(env)
      rails = env["action_dispatch.request.path_parameters"]
      action = "#{rails[:controller]}##{rails[:action]}" if rails&.key?(:action)
      env["jitdash.route"] || env["sinatra.route"] || action
    end
  end

  # Reporter publishes one process's requests and readings.
  class Reporter
    MAX_QUEUED = 10_000
    STATUSES = %w[2xx 3xx 4xx 5xx].freeze

    attr_reader :pid #: Integer

    # @rbs (_Sink sink, String role, String slot, Integer? generation) -> void
    def initialize(sink, role, slot, generation)
      @pid = Process.pid
      @sink = sink
      @readings = Readings.new({ worker: slot, role: role }, generation)
      @queue = Queue.new
      @lock = Mutex.new
      @routes = {}
      JitdashProbe.guard { expect(:jitdash_requests_total, :status, STATUSES) } if role == "worker"
      Thread.new { run }.name = "jitdash probe"
    end

    # Upgraded and hijacked connections, with a status below 200, are not requests to time.
    # @rbs (String? route, Integer status, Float wall, Float cpu) -> void
    def record(route, status, wall, cpu)
      @queue << [route, status, wall, cpu] if status >= 200 && @queue.size < MAX_QUEUED
    end

    # Starts counters at 0, so that Prometheus sees their first increase.
    # @rbs (Symbol name, Symbol label, Array[String] values) -> void
    def expect(name, label, values)
      @lock.synchronize { values.each { |value| @sink.publish(name, { label => value }, 0) } }
    end

    # @rbs (String signal) -> void
    def died(signal) = @lock.synchronize { @sink.publish(:jitdash_worker_deaths_total, { signal: signal }, 1) }

    # @rbs () -> void
    def flush = @lock.synchronize { @queue.size.times { publish_request(*@queue.pop) } }

    # @rbs () -> void
    def finish
      flush
      @sink.drain if @sink.is_a?(ExporterSink)
    end

    # Returns the plain endpoint's text, or nil if a Prometheus client has the job.
    # @rbs () -> String?
    def page
      return if !@sink.is_a?(Page) || defined?(Prometheus::Client)

      flush
      read
      @sink.to_s
    end

    private

    # @rbs () -> void
    def run
      # Puma warns of threads that exist before a fork, unless they say this.
      Thread.current.thread_variable_set(:fork_safe, true)
      loop do
        JitdashProbe.guard { read }
        pauses = JitdashProbe.interval.ceil
        pauses.times do
          sleep(JitdashProbe.interval.fdiv(pauses))
          JitdashProbe.guard { flush }
        end
      end
    end

    # @rbs () -> void
    def read = @lock.synchronize { @readings.publish_to(@sink) }

    # @rbs (String? route, Integer status, Float wall, Float cpu) -> void
    def publish_request(route, status, wall, cpu)
      labels = route_labels(route)
      @sink.publish(:jitdash_request_duration_seconds, labels, wall)
      @sink.publish(:jitdash_request_cpu_seconds, labels, cpu)
      @sink.publish(:jitdash_requests_total, { status: STATUSES.fetch((status / 100) - 2, "5xx") }, 1)
    end

    # @rbs (String? route) -> labels
    def route_labels(route)
      @routes.fetch(route) do
        next { route: "other" } if route.nil? || @routes.size >= JitdashProbe.max_routes

        @routes[route] = { route: route.to_s.dup.force_encoding("UTF-8").scrub("?")[0, 100].gsub(/[[:cntrl:]]/, "?") }
      end
    end
  end

  # Linux reads what /proc tells of this process. Elsewhere the answers are nil.
  module Linux
    # @rbs (String name) -> String?
    def self.read(name)
      File.binread("/proc/self/#{name}")
    rescue SystemCallError
      nil
    end

    # @rbs () -> Hash[Symbol, Integer?]
    def self.memory
      text = read("smaps_rollup") || read("status") || ""
      { jitdash_process_pss_bytes: /^Pss: +(\d+)/, jitdash_process_rss_bytes: /^(?:Rss|VmRSS):\s+(\d+)/ }
        .transform_values { |pattern| text[pattern, 1]&.then { |kib| kib.to_i * 1024 } }
    end

    # The 22nd field of stat is the start, in hundredths of a second since boot.
    # @rbs () -> Float?
    def self.age
      ticks = read("stat")&.then { |stat| stat.rpartition(")").last.split[19] }
      [Process.clock_gettime(Process::CLOCK_BOOTTIME) - (ticks.to_i / 100.0), 0].max if ticks
    end
  end

  # Readings takes the measure of this process.
  class Readings
    # @rbs (labels labels, Integer? generation) -> void
    def initialize(labels, generation)
      @labels = labels
      @constant = {
        jitdash_process_start_time_seconds: (Time.now.to_f - (Linux.age || 0)).round(2),
        jitdash_refork_generation: generation
      }
      @cpu = 0
    end

    # @rbs (_Sink sink) -> void
    def publish_to(sink)
      cpu = Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID)
      sink.publish(:jitdash_process_cpu_seconds_total, @labels, cpu - @cpu)
      @cpu = cpu
      @constant.merge(Linux.memory).each { |name, value| sink.publish(name, @labels, value) }
      publish_jit(sink) if @labels[:role] == "worker"
    end

    private

    # The JIT may be switched on late, and a collector remembers the slot's last worker.
    # @rbs (_Sink sink) -> void
    def publish_jit(sink)
      jit = JIT.active
      %w[yjit zjit none].each do |name|
        sink.publish(:jitdash_info, { **@labels, jit: name, ruby_version: RUBY_VERSION }, (1 if name == jit))
      end
      JIT.gauges(jit).each { |name, value| sink.publish(name, @labels, value) }
    end
  end

  # JIT reads YJIT's or ZJIT's statistics, and works out the caps, which Ruby does not report.
  module JIT
    # Each gauge's divisor, and its key in YJIT's and in ZJIT's statistics.
    STATS = {
      jitdash_jit_code_bytes: [1, :code_region_size, :code_region_bytes],
      jitdash_jit_metadata_bytes: [1, :yjit_alloc_size, :zjit_alloc_bytes],
      jitdash_jit_compiled_iseqs: [1, :compiled_iseq_count],
      jitdash_jit_compile_seconds: [1e9, :compile_time_ns],
      jitdash_jit_compile_failures: [1, :compilation_failure, :failed_iseq_count],
      jitdash_jit_invalidations: [1, :invalidation_count],
      jitdash_jit_code_gcs: [1, :code_gc_count],
      jitdash_jit_side_exits: [1, :side_exit_count],
      jitdash_jit_ratio: [100.0, :ratio_in_yjit, :ratio_in_zjit]
    }.freeze

    # Enable notes the cap that Ruby 4.0's RubyVM::YJIT.enable accepts.
    module Enable
      # @rbs (**untyped options) -> bool
      def enable(**options)
        super.tap { |enabled| JIT.options << " --yjit-mem-size=#{options[:mem_size]}" if enabled && options[:mem_size] }
      end
    end

    class << self
      attr_reader :options #: String -- where Ruby was given its options; the last of a kind wins

      # @rbs () -> String
      def active
        return "yjit" if defined?(RubyVM::YJIT) && RubyVM::YJIT.enabled?

        defined?(RubyVM::ZJIT) && RubyVM::ZJIT.enabled? ? "zjit" : "none"
      end

      # @rbs (String jit) -> Hash[Symbol, Numeric?]
      def gauges(jit)
        stats = statistics(jit) || {}
        STATS.transform_values { |divisor, *keys| stats.values_at(*keys).find { |v| v&.finite? }&./(divisor) }
             .merge(caps(jit), jitdash_jit_enabled: jit == "none" ? 0 : 1)
      end

      private

      # @rbs (String jit) -> Hash[Symbol, Numeric]?
      def statistics(jit)
        case jit
        when "yjit" then RubyVM::YJIT.runtime_stats
        when "zjit" then RubyVM::ZJIT.stats
        end
      end

      # @rbs (String jit) -> Hash[Symbol, Integer?]
      def caps(jit)
        defaults = jit == "none" || @unseen_options ? {} : default_caps
        { jitdash_jit_limit_bytes: "mem-size", jitdash_jit_code_limit_bytes: "exec-mem-size" }.transform_values do |cap|
          (options.scan(/--#{jit}-#{cap}=(\d+)/).dig(-1, 0) || defaults[cap])&.then { |mib| mib.to_i << 20 }
        end
      end

      # @rbs () -> Hash[String, Integer]
      def default_caps
        case RUBY_VERSION
        when /\A3\.1\./ then { "exec-mem-size" => 256 }
        when /\A3\.2\./, "3.3.0" then { "exec-mem-size" => 64 }
        when /\A3\.3\./ then { "exec-mem-size" => 48 }
        else { "mem-size" => 128 }
        end
      end
    end

    @options = [Linux.read("cmdline"), ENV.fetch("RUBYOPT", "").b].join(" ")
    # A process title hides the command line. If nothing in sight turned the JIT on, the caps are unknown.
    @unseen_options = active != "none" && !@options.match?(/-[yz]?jit/) && ENV.keys.grep(/\ARUBY_.JIT_ENABLE\z/).empty?
    RubyVM::YJIT.singleton_class.prepend(Enable) if defined?(RubyVM::YJIT.enable)
  end

  # ExporterSink sends to prometheus_exporter's collector.
  class ExporterSink
    # The client is copied with a queue of its own. A child sends whatever the default
    # client had queued at the fork, and would count a death or a request a second time.
    # @rbs () -> void
    def initialize
      @client = PrometheusExporter::Client.default.dup
      { queue: Queue.new, metrics: [], worker_thread: nil, socket: nil }
        .each { |name, value| @client.instance_variable_set("@#{name}", value) }
      @metrics = METRICS.to_h do |name, (type, _, help)|
        [name, @client.register(type, name.to_s, help, ({ buckets: BUCKETS } if type == :histogram))]
      end
    end

    # @rbs (Symbol name, labels labels, Numeric? value) -> void
    def publish(name, labels, value) = @metrics[name].observe(value, labels)

    # The client sends twice a second.
    # @rbs () -> void
    def drain = @client.stop(wait_timeout_seconds: 1)
  end

  # ClientSink writes to prometheus-client's default registry, which Yabeda also uses.
  class ClientSink
    # @rbs () -> bool
    def self.shared?
      defined?(Prometheus::Client::DataStores::DirectFileStore) &&
        Prometheus::Client.config.data_store.is_a?(Prometheus::Client::DataStores::DirectFileStore)
    end

    # Every process registers every metric, as any of them may answer a scrape.
    # @rbs () -> void
    def initialize
      registry = Prometheus::Client.registry
      extras = { histogram: { buckets: BUCKETS }, counter: {}, gauge: {} }
      extras[:gauge] = { store_settings: { aggregation: :most_recent } } if self.class.shared?
      @metrics = METRICS.to_h do |name, (type, labels, help)|
        [name, registry.get(name) || registry.public_send(type, name, docstring: help, labels: labels, **extras[type])]
      end
      @set = {}
    end

    # The client cannot remove a series, so a gauge that was set is withdrawn as 0.
    # @rbs (Symbol name, labels labels, Numeric? value) -> void
    def publish(name, labels, value)
      metric = @metrics[name]
      case metric.type
      when :histogram then metric.observe(value, labels: labels)
      when :counter then metric.increment(by: value, labels: labels)
      else metric.set(value || 0, labels: labels) if @set[[name, labels]] ||= value
      end
    end
  end

  # Page keeps the metrics in memory, and prints them in Prometheus's text format.
  class Page
    CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"

    # @rbs () -> void
    def initialize
      @lock = Mutex.new
      @series = METRICS.transform_values { {} }
    end

    # A histogram is kept as a count for each bucket, then +Inf's, then the sum.
    # @rbs (Symbol name, labels labels, Numeric? value) -> void
    def publish(name, labels, value)
      series = @series[name]
      @lock.synchronize do
        case METRICS[name].first
        when :histogram then observe(series[labels] ||= Array.new(BUCKETS.size + 2, 0), value)
        when :counter then series[labels] = series.fetch(labels, 0) + value
        else value ? series[labels] = value : series.delete(labels)
        end
      end
    end

    # @rbs () -> String
    def to_s
      @lock.synchronize do
        @series.reject { |_, series| series.empty? }.map do |name, series|
          type, _, help = METRICS[name]
          lines = series.map { |sample| type == :histogram ? histogram(name, *sample) : line(name, *sample) }
          "# HELP #{name} #{help}\n# TYPE #{name} #{type}\n#{lines.join}"
        end.join
      end
    end

    private

    # @rbs (Array[Numeric] cells, Numeric value) -> void
    def observe(cells, value)
      cells[BUCKETS.bsearch_index { |bound| bound >= value } || BUCKETS.size] += 1
      cells[-1] += value
    end

    # @rbs (Symbol name, labels labels, Array[Numeric] cells) -> String
    def histogram(name, labels, cells)
      count = 0
      [*BUCKETS, "+Inf"].zip(cells).map { |le, cell| line("#{name}_bucket", { **labels, le: le.to_s }, count += cell) }
                        .push(line("#{name}_sum", labels, cells.last), line("#{name}_count", labels, count)).join
    end

    # @rbs (Symbol | String name, labels labels, Numeric value) -> String
    def line(name, labels, value)
      "#{name}{#{labels.map { |key, text| %(#{key}="#{text.gsub(/["\\]/) { |c| "\\#{c}" }}") }.join(",")}} #{value}\n"
    end
  end

  install
  at_exit { finish }
end
