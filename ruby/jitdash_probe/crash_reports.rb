# frozen_string_literal: true

module JitdashProbe
  # CrashReports finds the Ruby file and line of a crash, where Ruby has written its report to a file: that of
  # RUBY_CRASH_REPORT, or else stderr. It only reads, and keeps nothing else of a report.
  # It is past all that was written before a time, and before an offset in stderr.
  CrashReports = Struct.new(:since, :offset)

  # How a report is found and read. The workers of a server share their environment and their stderr.
  class CrashReports
    STDERR_FILE = "/proc/self/fd/2"
    MOST_READ = 4 << 20 # bytes

    # @rbs () -> CrashReports
    def self.from_now = new(Time.now, File.size?(STDERR_FILE).to_i)

    # Returns "app/models/user.rb:12" or "nokogiri-1.18.2/lib/nokogiri.rb:7", or nil.
    # @rbs (Integer pid) -> String?
    def location(pid)
      before = (own_file(pid) || new_in_stderr).rpartition(": [BUG] ").first
      text, _, line = before.rpartition("\n").last.force_encoding("UTF-8").scrub.rpartition(":")
      "#{shorten(text)}:#{line}" if line.match?(/\A\d{1,9}\z/) && (text = file_at_end(text))
    rescue SystemCallError, IOError
      nil
    end

    private

    # Other output may run into the first line of a report, so only the name of a real file is taken from it.
    # @rbs (String text) -> String?
    def file_at_end(text)
      tail = (text[-1024..] || text).rpartition(/[^[:print:]]/).last
      starts = (0...tail.size).select { |index| index.zero? || tail[index] == "/" }
      tail[/<internal:\w+>\z/] || starts.map { |index| tail[index..] }.find { |path| File.file?(path) }
    end

    # @rbs (String path) -> String
    def shorten(path) = path.squeeze("/").delete_prefix("#{SplitSource.root}/").sub(%r{\A.*/gems/}, "")

    # @rbs (Integer pid) -> String?
    def own_file(pid)
      name = JIT.options[/--crash-report=([^\s\0]+)/, 1] || ENV.fetch("RUBY_CRASH_REPORT", "")
      file = Dir.glob(pattern(name, pid)).select { |path| File.file?(path) }.max_by { |path| File.mtime(path) }
      File.open(file, "rb") { |io| io.gets(4096) } if file && File.mtime(file) >= since
    end

    # In the name of a report, %p is the pid, and other letters stand for the time and the program.
    # @rbs (String name, Integer pid) -> String
    def pattern(name, pid)
      name.gsub(/[*?{}\[\]\\]/) { |char| "\\#{char}" }
          .gsub(/%./) { |field| { "%p" => pid.to_s, "%%" => "%" }.fetch(field, "*") }
    end

    # @rbs () -> String
    def new_in_stderr
      return "" unless File.file?(STDERR_FILE)

      size = File.size(STDERR_FILE)
      from = [offset > size ? 0 : offset, size - MOST_READ].max # the log may have been rotated
      self.offset = size
      File.binread(STDERR_FILE, size - from, from) || ""
    end
  end
end
