# frozen_string_literal: true

# Stopwatch tells how long each job took, as X-Runtime does for a request. A thread polls for the
# times: printing them, or waking it, would be a part of what the probe in front of it measures.
class Stopwatch
  TIMES = Queue.new

  def call(*)
    start = Process.clock_gettime(Process::CLOCK_MONOTONIC)
    yield
  ensure
    TIMES << (Process.clock_gettime(Process::CLOCK_MONOTONIC) - start)
  end
end

Sidekiq.configure_server do |config|
  config.logger.level = :warn
  config.server_middleware { |chain| chain.prepend(Stopwatch) }
  Thread.new do
    loop do
      $stdout.syswrite("job took #{Stopwatch::TIMES.pop}\n") until Stopwatch::TIMES.empty?
      sleep 0.02
    end
  end
end
