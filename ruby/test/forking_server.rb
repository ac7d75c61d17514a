# frozen_string_literal: true

# A forking server for cluster_test.rb, with Puma's titles. Each process evaluates the
# Ruby that is sent to its socket in the current folder: "master", "0", "1" and so on.

require "fileutils"
require "socket"
require_relative "stand_ins"

Puma = Module.new
$0 = "puma"
MASTER = Process.pid

def app
  @app ||= begin
    require_relative "../jitdash_probe"
    JitdashProbe::Middleware.new(->(_env) { [200, {}, []] })
  end
end

def request(count) = count.times { app.call("PATH_INFO" => "/") }.then { JitdashProbe.flush }

def visit(routes) = routes.each { |name| app.call("jitdash.route" => name) }.then { JitdashProbe.flush }

def scrape = app.call("PATH_INFO" => "/metrics", "HTTP_AUTHORIZATION" => "Bearer s3cret")

# Says how many workers there are to be, as Puma and pitchfork do.
def serve(workers)
  Puma.const_set(:Launcher, Struct.new(:options)) unless defined?(Puma::Launcher)
  (@launcher ||= Puma::Launcher.new).options = { workers: workers }
  ForkSafety.workers_count = workers
end

# Changes one of the probe's constants.
def tune(path, value)
  type, name = path.split("::")
  JitdashProbe.const_get(type).tap { |owner| owner.send(:remove_const, name) }.const_set(name, value)
end

def start_worker(slot)
  FileUtils.rm_f(slot.to_s)
  fork do
    $0 = defined?(Pitchfork) ? "pitchfork (gen:0) worker[#{slot}]" : "puma: cluster worker #{slot}: #{MASTER}"
    app
    Thread.new { sleep }.name = "puma srv"
    obey(slot.to_s)
  end
end

def obey(name)
  Thread.new { $stdin.read && Process.kill(:KILL, Process.pid) }
  server = UNIXServer.new(name)
  loop do
    client = server.accept
    Marshal.dump(eval(client.gets), client) # rubocop:disable Security/Eval
    client.close
  end
end

obey("master")
