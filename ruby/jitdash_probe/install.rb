# frozen_string_literal: true

# How the probe gets into Rails, Active Job and Sidekiq.
module JitdashProbe
  @installed = {}

  class << self
    # Hooks into whichever of them is loaded. It may be called again when more has loaded.
    # @rbs () -> void
    def install
      once(:sidekiq) { Jobs.hook_sidekiq } if defined?(Sidekiq.configure_server)
      once(:active_job) { Jobs.hook_active_job } if defined?(ActiveSupport.on_load)
      once(:rails) { hook_rails } if defined?(Rails.application)
    end

    private

    # As a gem, the probe loads before the application is defined.
    # @rbs () -> void
    def hook_rails
      Rails.application ? add_middleware : ActiveSupport.on_load(:before_initialize, yield: true) { add_middleware }
    end

    # @rbs () -> void
    def add_middleware = guard { Rails.application.config.middleware.insert_before(0, Middleware) }

    # @rbs (Symbol name) { () -> void } -> void
    def once(name, &)
      guard(&) unless @installed[name]
      @installed[name] = true
    end
  end
end
