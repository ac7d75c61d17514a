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
        other.each do |name, series|
          @series[name]&.merge!(series) { |_, ours, theirs| combine(METRICS[name].first, ours, theirs) }
        end
      end
      self
    end

    # @rbs () -> String
    def dump = @lock.synchronize { Marshal.dump(@series) }

    # Returns a copy of all that the host has to show.
    # @rbs () -> Page
    def whole = Page.new.merge(@lock.synchronize { @series.transform_values { |all| all.transform_values(&:dup) } })

    # @rbs (Symbol label) -> Array[String]
    def values_of(label) = @series.values.flat_map(&:keys).filter_map { |labels| labels[label] }.uniq

    # Returns a page whose series have the labels that the block gives. Those for which it gives nil are left out.
    # @rbs () { (Symbol type, labels labels) -> labels? } -> Page
    def relabel
      @series.each_with_object(Page.new) do |(name, series), page|
        series.each do |labels, value|
          yield(METRICS[name].first, labels)&.then { |new| page.merge(name => { new => value }) }
        end
      end
    end

    # Takes out what workers counted before a split gave them their label, which would look like a third group.
    # @rbs () -> self
    def without_unsplit
      @series.each do |name, series|
        of_requests = name.start_with?("jitdash_request")
        series.delete_if { |labels, _| !labels[:jit] && (of_requests || labels[:role] == "worker") }
      end
      self
    end

    # @rbs () -> String
    def to_s
      @lock.synchronize do
        @series.reject { |_, series| series.empty? }.map do |name, series|
          type, _, help, buckets = METRICS[name]
          edges = [*buckets, "+Inf"].map { |edge| %(le="#{edge}"} ) }
          lines = series.map do |labels, value|
            buckets ? histogram(name, pairs(labels), edges, value) : line(name, pairs(labels), value)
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
      when :histogram then Array.new(ours.size) { |cell| ours[cell] + theirs[cell] }
      when :counter then ours + theirs
      else theirs
      end
    end

    # Buckets are nearly all of a page's lines, and the worker's requests wait while it is printed.
    # A scrape takes about 0.1 ms for each route.
    # @rbs (Symbol name, Array[String] pairs, Array[String] edges, Array[Numeric] cells) -> String
    def histogram(name, pairs, edges, cells)
      start = "#{name}_bucket{#{[*pairs, ""].join(",")}"
      count = 0
      text = +""
      edges.each_with_index { |edge, cell| text << start << edge << (count += cells[cell]).to_s << "\n" }
      text << line("#{name}_sum", pairs, cells.last) << line("#{name}_count", pairs, count)
    end

    # @rbs (labels labels) -> Array[String]
    def pairs(labels) = labels.map { |key, text| %(#{key}="#{text.gsub(/["\\]/) { |char| "\\#{char}" }}") }

    # @rbs (Symbol | String name, Array[String] pairs, Numeric value) -> String
    def line(name, pairs, value) = pairs.empty? ? "#{name} #{value}\n" : "#{name}{#{pairs.join(",")}} #{value}\n"
  end
end
