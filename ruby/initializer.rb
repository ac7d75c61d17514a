# frozen_string_literal: true

# The jitdash probe exports timings, memory, crashes and JIT statistics. JITDASH_DISABLE=1 turns it off.
# `jitdash probe --install` upgrades its code, and leaves this file as it is.
require_relative "../../vendor/jitdash/jitdash_probe"
JitdashProbe.install

# JitdashProbe.token = ENV["JITDASH_TOKEN"] # without a token there is no page
# JitdashProbe.path = "/metrics"
# JitdashProbe.ignored << "/status"         # paths, routes and job classes that are not timed
# JitdashProbe.split = :yjit                # turns YJIT on in half of the workers. Also "yjit:25%", or a callable
