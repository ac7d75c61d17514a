# frozen_string_literal: true

# How the probe gets into Ruby, Rails and the job systems. Loading its other files changes nothing outside it.
module JitdashProbe
  @installed = {}

  class << self
    # Hooks into whichever of them is loaded. It may be called again when more has loaded.
    # @rbs () -> void
    def install
      return if disabled?

      once(:ruby) { [Hooks, JIT, Tracing].each(&:install) }
      install_in_job_systems
      once(:rails) { when_rails_is_defined { guard { install_in_rails } } } if defined?(Rails.application)
    end

    private

    # @rbs () -> void
    def install_in_job_systems
      once(:sidekiq) { Jobs.hook_sidekiq } if defined?(Sidekiq.configure_server)
      once(:active_job) { ActiveJobEvents.install } if defined?(ActiveSupport.on_load)
      once(:solid_queue) { SolidQueueProcesses.install } if defined?(SolidQueue.on_start)
    end

    # As a gem, the probe loads before the application is defined, and before the gems below it in the Gemfile.
    # @rbs () { () -> void } -> void
    def when_rails_is_defined(&block)
      Rails.application ? yield : ActiveSupport.on_load(:before_initialize, yield: true, &block)
    end

    # @rbs () -> void
    def install_in_rails
      install_in_job_systems
      Rails.application.config.middleware.insert_before(0, Middleware)
      Rails.backtrace_cleaner.singleton_class.prepend(Backtraces::Cleaner)
    end

    # @rbs (Symbol name) { () -> void } -> void
    def once(name, &)
      guard(&) unless @installed[name]
      @installed[name] = true
    end
  end
end
