# frozen_string_literal: true

# A gem that an application mounts, and that raises an error with a cause.
module Kiosk
  def self.call(env)
    [200, { "content-type" => "text/plain" }, [Integer(env["PATH_INFO"].delete_prefix("/")).to_s]]
  rescue ArgumentError
    raise KeyError, "the kiosk has no such item"
  end
end
