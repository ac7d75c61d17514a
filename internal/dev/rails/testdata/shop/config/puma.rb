# frozen_string_literal: true

bind "tcp://127.0.0.1:#{ENV.fetch("PORT")}"
workers Integer(ENV.fetch("WEB_CONCURRENCY", 2))
threads 3, 3
preload_app! ENV.key?("PRELOAD")
fork_worker 0 if ENV.key?("FORK_WORKER")
plugin :solid_queue if ENV.key?("SOLID_QUEUE_IN_PUMA")
worker_shutdown_timeout 10
on_worker_shutdown { warn "worker #{Process.pid} stops" }
