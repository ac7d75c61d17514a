# frozen_string_literal: true

# Prints the CPU time that the probe adds to a request: in the request's own
# thread, and later in the probe's thread. It exits 1 if the first is over 15 us.
#
#   ruby ruby/test/benchmark.rb
#
# To measure a client, load it first, as in `ruby -rprometheus/client ...`.

require_relative "../jitdash_probe"

JitdashProbe.token = "for the benchmark"

BATCH = 2000
APP = ->(_env) { [200, {}, []] }
ENVS = Array.new(BATCH) do |n|
  { "PATH_INFO" => "/", "HTTP_USER_AGENT" => "Mozilla/5.0", "HTTP_X_REQUEST_START" => "t=#{Time.now.to_f.round(3)}",
    "action_dispatch.request.path_parameters" => { controller: "c#{n % 20}", action: "show" } }
end

def microseconds_each
  start = Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID)
  yield
  (Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID) - start) * 1e6 / BATCH
end

probed = JitdashProbe::Middleware.new(APP)
rounds = Array.new(51) do
  bare, timed = [APP, probed].map { |app| microseconds_each { ENVS.each { |env| app.call(env) } } }
  [timed - bare, microseconds_each { JitdashProbe.flush }]
end
request, publish = rounds.transpose.map { |times| times.sort[times.size / 2] }

puts RUBY_DESCRIPTION
puts format("%<request>.1f us in the request, %<publish>.1f us to publish", request: request, publish: publish)
exit(request < 15)
