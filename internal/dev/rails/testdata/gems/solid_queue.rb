# frozen_string_literal: true

require "json"
require "securerandom"

# A stand-in for Solid Queue 1.5, with its hooks and its processes: a supervisor that forks
# a dispatcher and two workers, and replaces any that ends. The queue is a folder of files.
module SolidQueue
  QUEUE = "tmp/queue"
  HOOKS = Hash.new { |hooks, kind| hooks[kind] = [] }

  # The Active Job adapter.
  class Adapter
    def enqueue(job)
      FileUtils.mkdir_p(QUEUE)
      File.write(draft = "#{QUEUE}/#{SecureRandom.hex}", JSON.dump(job.serialize))
      File.rename(draft, "#{draft}.job")
    end

    def enqueue_at(job, _time) = enqueue(job)
    def enqueue_after_transaction_commit? = false
  end

  class << self
    def on_start(&hook) = HOOKS[:supervisor] << hook
    def on_worker_start(&hook) = HOOKS[:worker] << hook
    def on_dispatcher_start(&hook) = HOOKS[:dispatcher] << hook

    def supervise
      boot(:supervisor)
      children = %i[dispatcher worker worker].to_h { |kind| [start(kind), kind] }
      loop do
        kind = children.delete(Process.wait)
        children[start(kind)] = kind
      end
    end

    private

    def boot(kind)
      trap(:TERM) { exit }
      $0 = "solid-queue-#{kind}(1.5.0): waiting"
      HOOKS[kind].each { |hook| hook.call(Struct.new(:mode).new("fork")) }
    end

    def start(kind)
      fork do
        boot(kind)
        loop { kind == :worker && work ? next : sleep(0.05) }
      end
    end

    def work
      Dir.glob("#{QUEUE}/*.job").first&.then do |file|
        File.rename(file, claimed = "#{file}.claimed")
        Thread.new { ActiveJob::Base.execute(JSON.parse(File.read(claimed))) }.join
      end
    rescue Errno::ENOENT
      true # the other worker has it
    end
  end
end
