# frozen_string_literal: true

module JitdashProbe
  # Culprit is code that has thrown compiled code away. It is named without the host's own paths.
  class Culprit
    REPEATS = 2 # times that all code is thrown away before a line is named for it
    LONGEST = 240 # characters

    attr_reader :time #: Integer -- when it was found, in Unix seconds

    # Leaves out the frames of the probe, of Ruby itself and of eval, which has no file.
    # @rbs (Array[Thread::Backtrace::Location] frames) -> Array[Thread::Backtrace::Location]
    def self.in_files(frames)
      frames.reject { |frame| (frame.path || "<").start_with?(Backtraces::SOURCE, "<", "(eval") }
    end

    # @rbs (String what, Array[Thread::Backtrace::Location] frames) -> void
    def initialize(what, frames)
      @what = what
      @frames = Culprit.in_files(frames)
      @time = Process.clock_gettime(Process::CLOCK_REALTIME, :second)
    end

    # Returns such as "TracePoint(:call) at lib/spy.rb:3 (gem spy 1.0), called from app/models/cart.rb:8".
    # @rbs () -> String
    def to_s
      @to_s ||= begin
        own = @frames.find { |frame| !gem_of(frame) && path(frame).start_with?(root) }
        places = [@frames.first, own].compact.uniq.map { |frame| place(frame) }
        text = [@what, *(places.join(", called from ") if places.any?)].map(&:b).join(" at ")
        text.force_encoding(Encoding::UTF_8).scrub("?").gsub(/[[:cntrl:]]/, "?")[0, LONGEST]
      end
    end

    private

    # @rbs (Thread::Backtrace::Location frame) -> String
    def place(frame)
      gem = gem_of(frame)
      path = path(frame)
      folder = [*gem&.full_gem_path, root, *$LOAD_PATH].map { |dir| folder(dir) }.find { |dir| path.start_with?(dir) }
      file = folder ? path.delete_prefix(folder) : File.basename(path)
      "#{file}:#{frame.lineno}#{" (gem #{gem.name} #{gem.version})" if gem}".b
    end

    # A Gemfile may name the application's own folder as a gem.
    # @rbs (Thread::Backtrace::Location frame) -> Gem::Specification?
    def gem_of(frame)
      gems = defined?(Gem.loaded_specs) ? Gem.loaded_specs.values : []
      gems.select { |gem| (dir = folder(gem.full_gem_path)) != root && path(frame).start_with?(dir) }
          .max_by { |gem| gem.full_gem_path.size }
    end

    # @rbs (Thread::Backtrace::Location frame) -> String
    def path(frame) = File.absolute_path(frame.path).b

    # @rbs () -> String
    def root = @root ||= folder((Rails.root if defined?(Rails.root)) || Dir.pwd)

    # A daemon's working folder is "/", under which every path would keep its length.
    # @rbs (String | Pathname dir) -> String
    def folder(dir) = "#{File.absolute_path(dir)}/".b
  end
end
