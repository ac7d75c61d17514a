# frozen_string_literal: true

# scripts/release builds the gem, and sets VERSION.
Gem::Specification.new do |spec|
  spec.name = "jitdash-probe"
  # RubyGems takes only letters, digits and dots, so 1.2.0+git.5 becomes 1.2.0.git.5. That is a
  # prerelease, and one of 0.0.0 would be below 0, which no requirement admits.
  spec.version = ENV.fetch("VERSION", "0.0.0").split(/[^0-9A-Za-z]+/).join(".").sub(/\A0\.0\.0\./, "0.0.1.")
  spec.summary = "Request, job, memory, JIT and crash metrics for jitdash"
  spec.authors = ["The jitdash authors"]
  spec.license = "MIT"
  spec.required_ruby_version = ">= 3.1"
  spec.files = Dir.glob(%w[LICENSE jitdash-probe.rb jitdash_probe.rb jitdash_probe/*.rb], base: __dir__)
  spec.require_paths = ["."]
  spec.metadata["rubygems_mfa_required"] = "true"
end
