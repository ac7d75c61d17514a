# frozen_string_literal: true

module JitdashProbe
  # RailsRoutes reads the application's route table. Without Rails it is empty.
  module RailsRoutes
    class << self
      # Returns "controller#action", from a route's defaults or a request's path parameters.
      # @rbs (Hash[Symbol, untyped]? parameters) -> String?
      def name_of(parameters) = ("#{parameters[:controller]}##{parameters[:action]}" if parameters&.key?(:action))

      # Returns the name of every route, those of mounted engines too.
      # @rbs (?Array[untyped] routes) -> Array[String]
      def names(routes = table)
        routes.flat_map do |route|
          route.app.engine? ? names(route.app.rack_app.routes.routes) : Array(name_of(route.defaults))
        end
      end

      # Returns the route that is written for this very path. One that catches every path does not count.
      # @rbs (String path) -> untyped
      def find(path) = table.find { |route| route.path.spec.to_s.delete_suffix("(.:format)") == path }

      private

      # @rbs () -> Array[untyped]
      def table = defined?(Rails.application.routes) ? Rails.application.routes.routes.to_a : []
    end
  end
end
