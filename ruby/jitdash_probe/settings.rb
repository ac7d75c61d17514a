# frozen_string_literal: true

# What an application may set.
module JitdashProbe
  @interval = 15
  @max_routes = 800
  @path = "/metrics"
  @ignored = %w[
    /up /health /healthz /healthcheck /health_check /health-check /livez /readyz
    /srv/status /-/health /-/liveness /-/readiness rails/health#show
  ]
  @disabled = !["", "0", "false", "no", "off"].include?(ENV.fetch("JITDASH_DISABLE", "").strip.downcase)

  class << self
    attr_accessor :interval #: Numeric -- seconds between readings of the process
    attr_accessor :max_routes #: Integer -- how many routes, and job classes, a host reports by name
    attr_accessor :ignored #: Array[String] -- paths and routes that are not timed
    attr_accessor :path #: String? -- where the page answers on the application's port
    attr_accessor :public_page #: bool? -- whether a page without a token answers anyone
    attr_accessor :sink #: _Sink? -- replaces the client that would be detected
    attr_writer :find_invalidations #: bool?
    attr_writer :expect_cap #: bool?
    attr_writer :token #: String?
    attr_writer :port #: Integer?
    attr_writer :bind #: String?
    attr_writer :split #: (Symbol | String | ^() -> (Symbol | String | false)?)?

    # A disabled probe keeps its settings and methods, so that the application's calls to them still work.
    # @rbs () -> bool
    def disabled? = @disabled

    # The bearer token that the page asks for.
    # @rbs () -> String?
    def token = setting(@token, "JITDASH_TOKEN")

    # Whether to hook into every class, to name the lines that throw compiled code away.
    # @rbs () -> bool
    def find_invalidations? = on?(@find_invalidations, "JITDASH_FIND_INVALIDATIONS")

    # Whether the JIT's memory cap was set low on purpose, so that reaching it is no reason for a warning.
    # @rbs () -> bool
    def expect_cap? = on?(@expect_cap, "JITDASH_EXPECT_CAP")

    # The page's own port.
    # @rbs () -> String?
    def port = setting(@port, "JITDASH_PORT")

    # The address of that port.
    # @rbs () -> String
    def bind = setting(@bind, "JITDASH_BIND") || "127.0.0.1"

    # The JIT that a share of the workers are to run, or a callable that returns it.
    # @rbs () -> untyped
    def split = @split.respond_to?(:call) ? @split : setting(@split, "JITDASH_SPLIT")&.scrub&.downcase

    private

    # @rbs (bool? value, String variable) -> bool
    def on?(value, variable) = %w[1 true yes on].include?(setting(value&.to_s, variable)&.downcase)

    # A blank value is no value. A secret read from a file often ends in a newline.
    # @rbs (untyped value, String variable) -> String?
    def setting(value, variable)
      text = (value || ENV.fetch(variable, "")).to_s.strip
      text unless text.empty?
    end
  end
end
