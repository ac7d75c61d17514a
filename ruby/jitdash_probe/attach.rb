# frozen_string_literal: true

# The hooks of pitchfork, Puma and Unicorn, in which a master learns how its workers end.
module JitdashProbe
  class << self
    # Adds the probe to the hooks of a pitchfork, Unicorn or Puma config.
    # @rbs (untyped config) -> void
    def attach(config)
      return if disabled?

      guard { config.respond_to?(:after_worker_exit) ? attach_to_unicorn_family(config) : attach_to_puma(config) }
    end

    private

    # @rbs (untyped config) -> void
    def attach_to_unicorn_family(config)
      chain(config, :after_worker_exit) { |_, _, status| worker_exited(status) }
      return chain(config, :before_fork) { master(counts_deaths: true) } unless config.respond_to?(:after_mold_fork)

      # The monitor is ready only after it has forked, and its children must know that it counts deaths.
      become_master(true)
      chain(config, :after_monitor_ready) { master(counts_deaths: true) }
      chain(config, :after_mold_fork) { |_, mold| guard { start("mold", "mold", mold.generation) } }
      chain(config, :after_worker_fork) { |_, child| worker(child.nr, child.generation) }
    end

    # These servers keep one block for each hook, so the application's own is wrapped.
    # @rbs (untyped config, Symbol name) { (*untyped) -> void } -> void
    def chain(config, name, &hook)
      earlier = config.set[name]
      config.set[name] = lambda do |*args|
        earlier.call(*args) if earlier.respond_to?(:call)
        hook.call(*args)
      end
    end

    # Before 7.1, Puma has no hook that sees how a worker ended.
    # @rbs (untyped config) -> void
    def attach_to_puma(config)
      counts_deaths = config.respond_to?(:after_worker_shutdown)
      config.before_fork { JitdashProbe.master(counts_deaths: counts_deaths) }
      config.after_worker_shutdown { |child| JitdashProbe.worker_exited(child.process_status) } if counts_deaths
    end
  end
end
