# frozen_string_literal: true

module JitdashProbe
  # Names decides which routes, or job classes, are reported by name when there are more than max_routes.
  #
  # Both sides of a comparison must pool the same routes, so the order in which requests come must not matter. Each
  # name has a rank, worked out from its letters: half of all names rank 1 or higher, a quarter 2 or higher, and so
  # on. The level is the lowest rank that leaves few enough names. Those below it are pooled as "other-LEVEL", so a
  # pool is only ever compared with one of the same routes.
  #
  # A route costs 57 series on a host, and a job class 81. A client gem cannot remove a series, so there the
  # series of a route that has lost its name stay, and stop rising.
  class Names
    OTHER = "other" # requests that no route took
    POOL = /\Aother-(\d+)\z/
    PRIME = (2**31) - 1
    BUSY_ACTIONS = /#(?:index|show)\z/ # they rank one higher

    # The block lists the names that the application declares. They settle the level before any has had a request.
    # @rbs (Symbol label) { () -> Array[String] } -> void
    def initialize(label, &declared)
      @label = label
      @declared = declared
      @level = 0
      @ranks = {}
    end

    # Returns the label's value for each of these names.
    # @rbs (Array[String?] names) -> Hash[String?, String]
    def report(names)
      printed = names.to_h { |name| [name, printable(name || OTHER)] }
      learn(printed.values + (names.any? ? take_declared : []))
      printed.transform_values { |name| value(name) }
    end

    # Moves the times of routes that have lost their name into the pool. Their errors stay out of
    # it, as they would read as new ones. The total of errors is another metric, and keeps them.
    # @rbs (Page page) -> Page
    def limit(page)
      learn(page.values_of(@label))
      return page if @level.zero?

      page.relabel do |type, labels|
        name = labels[@label]
        next labels if name.nil? || value(name) == name

        labels.merge(@label => pool) if type == :histogram
      end
    end

    private

    # @rbs (String name) -> String
    def value(name) = name == OTHER || @ranks.key?(name) ? name : pool

    # @rbs () -> String
    def pool = "other-#{@level}"

    # @rbs () -> Array[String]
    def take_declared
      names = JitdashProbe.guard(&@declared) if @declared
      @declared = nil
      names.to_a.map { |name| printable(name) }
    end

    # @rbs (Array[String] names) -> void
    def learn(names)
      add(names)
      JitdashProbe.guard { share } if Directory.shared? && !JitdashProbe.sink
    end

    # @rbs (Array[String] names) -> void
    def add(names)
      unknown = names - [OTHER, pool, *@ranks.keys]
      unknown.each do |name|
        POOL.match?(name) ? @level = [@level, name[POOL, 1].to_i].max : @ranks[name] = rank(name)
      end
      raise_level unless unknown.empty?
    end

    # @rbs () -> void
    def raise_level
      @level += 1 while @ranks.count { |_, rank| rank >= @level } > JitdashProbe.max_routes.clamp(0..)
      @ranks.select! { |_, rank| rank >= @level }
    end

    # Tells the host's other processes what this one knows, and learns what they do. Each
    # only ever adds to the list, so a write that another overwrites is made again next time.
    # @rbs () -> void
    def share
      file = "#{@label}.names"
      theirs = Directory.read(file).to_s.dup.force_encoding("UTF-8").split("\n")
      add(theirs)
      ours = [*@ranks.keys, pool]
      Directory.write(file, ours.join("\n")) unless (ours - theirs).empty?
    end

    # @rbs (String name) -> Integer
    def rank(name)
      checksum = name.each_byte.inject(1) { |sum, byte| ((sum * 257) + byte) % PRIME }.pow(65_537, PRIME)
      PRIME.bit_length - checksum.bit_length + (BUSY_ACTIONS.match?(name) ? 1 : 0)
    end

    # @rbs (untyped name) -> String
    def printable(name) = String.new(name.to_s, encoding: "UTF-8").scrub("?")[0, 100].gsub(/[[:cntrl:]]/, "?")
  end
end
