# frozen_string_literal: true

module JitdashProbe
  # Page keeps the metrics in memory, and prints them in Prometheus's text format.
  class Page
    CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"

    # A histogram is kept as a count for each bucket, then +Inf's, then the sum.
    # @rbs!
    #   type series = Hash[Symbol, Hash[labels, Numeric | Array[Numeric]]]

    # @rbs () -> void
    def initialize
      @lock = Mutex.new
      @series = METRICS.transform_values { {} }
    end

    # @rbs (Symbol name, labels labels, Numeric? value) -> void
    def publish(name, labels, value)
      series = @series[name]
      type, _, _, buckets = METRICS[name]
      @lock.synchronize do
        case type
        when :histogram then observe(series[labels] ||= Array.new(buckets.size + 2, 0), buckets, value)
        when :counter then series[labels] = series.fetch(labels, 0) + value
        else value ? series[labels] = value : series.delete(labels)
        end
      end
    end

    # Adds another page's counters and histograms, and takes its gauges.
    # @rbs (series other) -> self
    def merge(other)
      @lock.synchronize do
        other.slice(*METRICS.keys).each do |name, series|
          @series[name].merge!(series) { |_, ours, theirs| combine(METRICS[name].first, ours, theirs) }
        end
      end
      self
    end

    # @rbs () -> String
    def dump = @lock.synchronize { Marshal.dump(@series) }

    # @rbs () -> String
    def to_s
      @lock.synchronize do
        @series.reject { |_, series| series.empty? }.map do |name, series|
          type, _, help, buckets = METRICS[name]
          lines = series.map do |labels, value|
            buckets ? histogram(name, pairs(labels), buckets, value) : line(name, pairs(labels), value)
          end
          "# HELP #{name} #{help}\n# TYPE #{name} #{type}\n#{lines.join}"
        end.join
      end
    end

    private

    # @rbs (Array[Numeric] cells, Array[Float] buckets, Numeric value) -> void
    def observe(cells, buckets, value)
      cells[buckets.bsearch_index { |bound| bound >= value } || buckets.size] += 1
      cells[-1] += value
    end

    # @rbs (Symbol type, untyped ours, untyped theirs) -> (Numeric | Array[Numeric])
    def combine(type, ours, theirs)
      case type
      when :histogram then ours.zip(theirs).map(&:sum)
      when :counter then ours + theirs
      else theirs
      end
    end

    # @rbs (Symbol name, Array[String] pairs, Array[Float] buckets, Array[Numeric] cells) -> String
    def histogram(name, pairs, buckets, cells)
      count = 0
      [*buckets, "+Inf"].zip(cells).map { |le, cell| line("#{name}_bucket", [*pairs, %(le="#{le}")], count += cell) }
                        .push(line("#{name}_sum", pairs, cells.last), line("#{name}_count", pairs, count)).join
    end

    # @rbs (labels labels) -> Array[String]
    def pairs(labels) = labels.map { |key, text| %(#{key}="#{text.gsub(/["\\]/) { |char| "\\#{char}" }}") }

    # @rbs (Symbol | String name, Array[String] pairs, Numeric value) -> String
    def line(name, pairs, value) = pairs.empty? ? "#{name} #{value}\n" : "#{name}{#{pairs.join(",")}} #{value}\n"
  end
end
