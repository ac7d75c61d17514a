# frozen_string_literal: true

module JitdashProbe
  # Endpoint answers a request for the page, if it comes from someone who may read it.
  class Endpoint
    # Loopback, the private ranges, the shared range that VPNs use, and IPv6's local ones.
    PRIVATE = /\A(?:::ffff:)?(?:127|10|192\.168|172\.(?:1[6-9]|2\d|3[01])|100\.(?:6[4-9]|[7-9]\d|1[01]\d|12[0-7]))\.
              |\A(?:::1\z|f[cd]\h\h:|fe80:)/ix
    # Behind a proxy, everyone has the proxy's private address.
    PROXIED = /\AHTTP_(?:X_FORWARDED_\w+|FORWARDED|VIA|\w+_IP)\z/

    class << self
      # @rbs (env env, Reporter reporter) -> response
      def answer(env, reporter)
        refusal(env) || [200, { "content-type" => Page::CONTENT_TYPE }, [reporter.page]]
      rescue StandardError => e
        JitdashProbe.warn_once(e.class, "#{e.class}: #{e.message}")
        plain(503, "cannot gather the workers' metrics (#{e.class}). Check that TMPDIR is writable and not full.")
      end

      # @rbs (Integer status, String text, ?Hash[String, String] headers) -> response
      def plain(status, text, headers = {})
        [status, { "content-type" => "text/plain", **headers }, ["jitdash probe: #{text}\n"]]
      end

      private

      # @rbs (env env) -> response?
      def refusal(env)
        if (token = JitdashProbe.token)
          return if same?(token, env["HTTP_AUTHORIZATION"].to_s.b[/\Abearer +(.*\S)/i, 1].to_s)

          advice = "give jitdash the application's JITDASH_TOKEN, or send it as a bearer token."
          plain(401, advice, { "www-authenticate" => "Bearer" })
        elsif !JitdashProbe.public_page && !neighbour?(env)
          plain(403, "set JITDASH_TOKEN to read this page through a proxy or from a public address.")
        end
      end

      # @rbs (env env) -> bool
      def neighbour?(env) = PRIVATE.match?(env["REMOTE_ADDR"] || "::1") && env.keys.none?(PROXIED)

      # It takes as long wherever the first difference is.
      # @rbs (String token, String given) -> bool
      def same?(token, given)
        token.bytesize == given.bytesize && token.bytes.zip(given.bytes).sum { |ours, theirs| ours ^ theirs }.zero?
      end
    end

    # @rbs (untyped app) -> void
    def initialize(app)
      @app = app
    end

    # Answers on the application's port, where the application may have metrics at the same path.
    # @rbs (env env, Reporter reporter) -> response
    def call(env, reporter)
      return @app.call(env) unless reporter.page?

      ours = Endpoint.answer(env, reporter)
      return ours unless Sinks.unusable_client?

      ours.first == 200 ? after_the_apps_page(env, ours) : @app.call(env)
    end

    private

    # @rbs (env env, response ours) -> response
    def after_the_apps_page(env, ours)
      status, _, body = @app.call(env.except("HTTP_ACCEPT_ENCODING").merge("HTTP_ACCEPT" => "text/plain"))
      theirs = String.new
      body.each { |part| theirs << part.b } if status.to_i == 200
      theirs.match?(/^# TYPE /) ? [200, ours[1], [theirs.chomp << "\n" << ours[2].first.b]] : ours
    ensure
      body.close if body.respond_to?(:close)
    end
  end
end
