# frozen_string_literal: true

require "rails"
require "action_controller/railtie"
require "active_job/railtie"
require "sidekiq"
require "sidekiq/rails"
require "kiosk"
require ENV.fetch("SHOP_GEM") if ENV.key?("SHOP_GEM") # as Bundler.require would
require "solid_queue" if ENV.key?("SHOP_SOLID_QUEUE")

module Shop
  # The application under test. Its defaults turn YJIT on.
  class Application < Rails::Application
    config.load_defaults 7.2
    config.eager_load = true
    config.enable_reloading = false
    config.secret_key_base = "only for tests"
    config.logger = ActiveSupport::Logger.new($stdout)
    config.log_level = ENV.fetch("RAILS_LOG_LEVEL", "warn")
    config.force_ssl = ENV.key?("SHOP_SSL")
    config.middleware.insert_before 0, Rack::Runtime, "Whole" # Rails's own leaves out the outer middleware
    config.active_job.queue_adapter = defined?(SolidQueue) ? SolidQueue::Adapter.new : :sidekiq
    # The tests add the manual's lines here.
  end
end
