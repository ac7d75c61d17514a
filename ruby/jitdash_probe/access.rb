# frozen_string_literal: true

module JitdashProbe
  # Access decides who may read the page, and says at boot when nobody can.
  module Access
    # Loopback, the private ranges, the shared range that VPNs use, and IPv6's local ones.
    PRIVATE = /\A(?:::ffff:)?(?:127|10|192\.168|172\.(?:1[6-9]|2\d|3[01])|100\.(?:6[4-9]|[7-9]\d|1[01]\d|12[0-7]))\.
              |\A(?:::1\z|f[cd]\h\h:|fe80:)/ix
    # Behind a proxy, everyone has the proxy's private address.
    PROXIED = /\AHTTP_(?:X_FORWARDED_\w+|FORWARDED|VIA|\w+_IP)\z/

    class << self
      # Whether a request has the token. The comparison takes as long wherever the first difference is.
      # @rbs (env env) -> bool
      def token?(env)
        token = JitdashProbe.token
        given = env["HTTP_AUTHORIZATION"].to_s.b[/\Abearer +(.*\S)/i, 1].to_s
        token&.bytesize == given.bytesize && token.bytes.zip(given.bytes).sum { |ours, theirs| ours ^ theirs }.zero?
      end

      # @rbs () -> bool?
      def public? = JitdashProbe.public_page && !JitdashProbe.token

      # Whether a request comes straight from a private address. That is enough only on the page's own port.
      # On the application's, a proxy that adds no header makes every visitor look so.
      # @rbs (env env) -> bool
      def neighbour?(env) = PRIVATE.match?(env["REMOTE_ADDR"]) && env.keys.none?(PROXIED)

      # @rbs () -> void
      def advise_token
        return if JitdashProbe.token || public? || !on_applications_port?
        return if defined?(Rails.env.test?) && Rails.env.test?

        JitdashProbe.advise("there is no page at #{JitdashProbe.path}, as JITDASH_TOKEN is not set. " \
                            "Set it to one secret, here and for jitdash")
      end

      # @rbs () -> void
      def advise_port
        return if JitdashProbe.port || Server.web? || Sinks.external?

        JitdashProbe.advise("set JITDASH_PORT to serve this process's metrics")
      end

      private

      # @rbs () -> bool?
      def on_applications_port? = JitdashProbe.path && !JitdashProbe.port && !Sinks.external?
    end
  end
end
