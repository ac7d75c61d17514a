# frozen_string_literal: true

module JitdashProbe
  # ClientSink writes to prometheus-client's default registry, which Yabeda also uses.
  class ClientSink
    START = :jitdash_process_start_time_seconds
    # Those with which each metric was registered, here or in a parent. The client wants all of them every time.
    LABELS = METRICS.transform_values { |_, labels| labels }
    BOOT_SLACK = 2 # seconds by which a worker may be older than the one that noted the server's start

    # @rbs () -> bool
    def self.shared?
      defined?(Prometheus::Client::DataStores::DirectFileStore) &&
        Prometheus::Client.config.data_store.is_a?(Prometheus::Client::DataStores::DirectFileStore)
    end

    # Every process registers every metric, as any of them may answer a scrape.
    # @rbs () -> void
    def initialize
      @registry = Prometheus::Client.registry
      split = !JitdashProbe.split.nil?
      @metrics = METRICS.keys.to_h { |name| [name, @registry.get(name) || register(name, split)] }
      @set = {}
    end

    # The client cannot remove a series, so a gauge that was set is withdrawn as 0.
    # @rbs (Symbol name, labels labels, Numeric? value) -> void
    def publish(name, labels, value)
      labels = with_half(name, labels)
      metric = @metrics[name]
      case metric.type
      when :histogram then metric.observe(value, labels: labels)
      when :counter then metric.increment(by: value, labels: labels)
      else metric.set(value || 0, labels: labels) if @set[[name, labels]] ||= value
      end
    end

    # A file store outlives a deploy, and would go on naming the JIT that was rolled back. This withdraws
    # what the slot's last worker set and this one has not, and the slots that only an earlier boot used.
    # @rbs (labels info) -> void
    def clear_earlier_boots(info)
      return unless self.class.shared?

      slots = [info.slice(*PROCESS), *abandoned_slots(info)]
      @metrics.except(START).each { |name, metric| clear(name, slots) if metric.type == :gauge }
    end

    private

    # @rbs (Symbol name, bool split) -> untyped
    def register(name, split)
      type, labels, help, buckets = METRICS[name]
      extras = { docstring: help, buckets: buckets }.compact
      extras[:store_settings] = { aggregation: :most_recent } if type == :gauge && self.class.shared?
      @registry.public_send(type, name, labels: LABELS[name] = split ? labels | [:jit] : labels, **extras)
    end

    # The file can begin a split after the metrics were registered.
    # @rbs (Symbol name, labels labels) -> labels
    def with_half(name, labels)
      return { jit: "", **labels } if LABELS[name].include?(:jit)
      return labels unless labels.key?(:jit)

      @registry.unregister(name)
      @metrics[name] = register(name, true)
      labels
    end

    # @rbs (Symbol name, Array[labels] slots) -> void
    def clear(name, slots)
      settable = LABELS[name].sort # a boot with another split had other labels
      @metrics[name].values.each_key do |labels|
        next if @set[[name, labels]] || labels.keys.sort != settable

        @metrics[name].set(0, labels: labels) if slots.include?(labels.slice(*PROCESS))
      end
    end

    # These ran another JIT or Ruby, and started before this server did.
    # @rbs (labels info) -> Array[labels]
    def abandoned_slots(info)
      booted = StartTime.of_server - BOOT_SLACK
      current = @metrics[START].values.select { |_, start| start >= booted }
      others = @metrics[:jitdash_info].values.select { |labels, value| value == 1 && differs?(labels, info) }
      slots_of(others) - slots_of(current)
    end

    # @rbs (Hash[labels, Float] series) -> Array[labels]
    def slots_of(series) = series.keys.map { |labels| labels.slice(*PROCESS) }

    # @rbs (labels theirs, labels ours) -> bool
    def differs?(theirs, ours) = theirs[:role] == ours[:role] && theirs.except(:worker) != ours.except(:worker)
  end
end
