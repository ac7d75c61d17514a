# frozen_string_literal: true

module JitdashProbe
  # SplitSource reads what the split is set to: the file if there is one, or else JitdashProbe.split.
  class SplitSource
    FILE = "tmp/jitdash-split.txt"
    LONGEST = 4096 # bytes of the file that are read
    ASK_EVERY = 2 # seconds between calls of a callable
    PATIENCE = 5 # seconds after which a call has hung
    STARTED_IN = JitdashProbe.guard { Dir.pwd } || "."

    attr_reader :origin #: String? -- the name of what was last read

    class << self
      # @rbs () -> String
      def root = ((Rails.root if defined?(Rails.root)) || STARTED_IN).to_s

      # @rbs () -> String
      def path = File.join(root, FILE)

      # @rbs () -> bool
      def set? = !JitdashProbe.split.nil? || File.exist?(path)
    end

    # @rbs () -> void
    def initialize
      @asked = @answer_asked = -Float::INFINITY
    end

    # Waits up to `wait` seconds for a callable, and returns nil if it has not answered yet.
    # Raises a SplitProblem if the setting is not valid or the callable fails.
    # @rbs (?wait: Numeric) -> Share?
    def read(wait: 0)
      setting = JitdashProbe.split
      return parse(file, FILE) if File.exist?(SplitSource.path)
      return parse(setting || "off", "JITDASH_SPLIT") unless setting.respond_to?(:call)

      ask(setting, wait)&.then { |answer| parse(answer, "the answer of JitdashProbe.split") }
    end

    # Whether the last reading came from a callable.
    # @rbs () -> bool
    def flag? = origin != FILE && JitdashProbe.split.respond_to?(:call)

    private

    # @rbs (String text, String origin) -> Share
    def parse(text, origin) = Share.parse(text, @origin = origin)

    # Opening a pipe would wait for a writer.
    # @rbs () -> String
    def file
      raise IOError, "it is not a regular file" unless File.file?(SplitSource.path)

      File.open(SplitSource.path, "rb") do |io|
        encoding = io.set_encoding_by_bom || "UTF-8"
        (io.read(LONGEST) || +"").force_encoding(encoding).encode("UTF-8", invalid: :replace)
      end
    rescue SystemCallError, IOError => e
      raise SplitProblem.new("bad_setting", "#{FILE} cannot be read: #{e.message}")
    end

    # Returns the last answer, while the next call is under way in a thread of its own. One that was asked for before
    # the split last changed would undo what another worker has read since.
    # @rbs (untyped flag, Numeric wait) -> String?
    def ask(flag, wait)
      begin_call(flag) unless @call || JitdashProbe.now < @asked + ASK_EVERY
      await_call(wait) if @call
      raise @answer if @answer.is_a?(SplitProblem)

      @answer unless Split.changed_since?(@answer_asked)
    end

    # Rails's executor gives back the database connection that a feature flag may take. While the calls keep failing,
    # the first error stands for them all.
    # @rbs (untyped flag) -> void
    def begin_call(flag)
      @asked = JitdashProbe.now
      executor = Rails.application&.executor if defined?(Rails.application.executor)
      @call = JitdashProbe.background do
        ((executor ? executor.wrap { flag.call } : flag.call) || "off").to_s
      rescue Exception => e # rubocop:disable Lint/RescueException -- whatever it raises must stay in this thread
        @answer.is_a?(SplitProblem) ? @answer : failure("raised #{e.class}: #{e.message[0, 200]}")
      end
    end

    # @rbs (Numeric wait) -> void
    def await_call(wait)
      return unless (ended = @call.join(wait)) || JitdashProbe.now > @asked + PATIENCE

      @answer = (@call.value if ended) || failure("did not answer in #{PATIENCE} s")
      @answer_asked = @asked
      @call.kill
      @call = nil
    end

    # @rbs (String what) -> SplitProblem
    def failure(what) = SplitProblem.new("callable_failed", "JitdashProbe.split #{what}")
  end
end
