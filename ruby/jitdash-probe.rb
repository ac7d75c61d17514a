# frozen_string_literal: true

# Bundler requires the gem by this name, when Rails has loaded. The server's config may have loaded the probe earlier.
require_relative "jitdash_probe"
JitdashProbe.install
