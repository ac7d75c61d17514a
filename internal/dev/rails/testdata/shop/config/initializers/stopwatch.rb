# frozen_string_literal: true

# Stopwatch prints how long each job took, as X-Runtime does for a request. It loads after the probe, and
# so goes in front of it, where its printing is no part of the job.
class Stopwatch
  def call(*)
    start = Process.clock_gettime(Process::CLOCK_MONOTONIC)
    yield
  ensure
    $stdout.syswrite("job took #{Process.clock_gettime(Process::CLOCK_MONOTONIC) - start}\n")
  end
end

Sidekiq.configure_server do |config|
  config.logger.level = :warn
  config.server_middleware { |chain| chain.prepend(Stopwatch) }
end
