# frozen_string_literal: true

module JitdashProbe
  # Endpoint serves the page on the application's port. It takes only a GET from someone who may read the page.
  # Any other request goes to the application, as if the probe were not there.
  class Endpoint
    class << self
      # @rbs (Reporter reporter) -> response
      def page(reporter)
        respond(200, reporter.page, { "content-type" => Page::CONTENT_TYPE })
      rescue StandardError => e
        JitdashProbe.warn_of(e)
        plain(503, "cannot gather the workers' metrics (#{e.class}). Check that TMPDIR is writable and not full.")
      end

      # @rbs (Integer status, String text, ?Hash[String, String] headers) -> response
      def plain(status, text, headers = {})
        respond(status, "jitdash probe: #{text}\n", { "content-type" => "text/plain", **headers })
      end

      # The length lets a reader see that a page was cut. No proxy may keep the page for another reader.
      # @rbs (Integer status, String text, Hash[String, String] headers) -> response
      def respond(status, text, headers)
        [status, { **headers, "content-length" => text.bytesize.to_s, "cache-control" => "no-store" }, [text]]
      end
    end

    # @rbs (untyped app) -> void
    def initialize(app)
      @app = app
    end

    # @rbs (env env) -> bool?
    def asked?(env)
      path = JitdashProbe.path
      return false unless path && env["PATH_INFO"] == path && env.fetch("REQUEST_METHOD", "GET") == "GET"

      Access.token?(env) || (Access.public? && !application_has?(path))
    end

    # @rbs (env env, Reporter reporter) -> response
    def call(env, reporter)
      ours = Endpoint.page(reporter)
      theirs = application_metrics(env) if ours.first == 200 && Sinks.unusable_client? && !@not_found
      theirs ? Endpoint.respond(200, theirs.chomp << "\n" << ours[2].first.b, ours[1]) : ours
    end

    private

    # A public page never hides a Rails route. A client gem's mounted page is not hidden: it comes first on ours.
    # @rbs (String path) -> bool
    def application_has?(path)
      route = RailsRoutes.find(path)
      return false if route.nil? || (Sinks.unusable_client? && !route.path.anchored)

      JitdashProbe.advise("the application has a route for #{path}, so the public page is not served. " \
                          "Set JITDASH_TOKEN, or JitdashProbe.path to another path")
      true
    end

    # An application that has no page is not asked again, as it would log an error at every scrape.
    # @rbs (env env) -> String?
    def application_metrics(env)
      status, _, body = @app.call(env.except("HTTP_ACCEPT_ENCODING").merge("HTTP_ACCEPT" => "text/plain"))
      @not_found = status.to_i == 404
      text = String.new
      body.each { |part| text << part.b } if status.to_i == 200
      text if text.match?(/^# TYPE /)
    ensure
      body.close if body.respond_to?(:close)
    end
  end
end
