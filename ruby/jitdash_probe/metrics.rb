# frozen_string_literal: true

# The metrics that the probe exports.
module JitdashProbe
  # Seconds, from 1 ms to 10 s, each about 1.47 times the last. Those of jobs go on to 1,000 s.
  BUCKETS, JOB_BUCKETS = [1, 3].map do |top|
    (-4..(top - 2)).flat_map { |power| [10, 15, 22, 33, 47, 68].map { |n| (n * (10r**power)).to_f } }
                   .push(10.0**top).freeze
  end
  CRASHES = %w[SEGV ABRT BUS ILL FPE KILL].freeze # a segfault ends Ruby 3.2 and earlier with ABRT
  PROCESS = %i[worker role].freeze

  # Each metric's type, labels and help, and a histogram's buckets.
  METRICS = {
    jitdash_request_duration_seconds: [:histogram, %i[route], "Time to answer a request.", BUCKETS],
    jitdash_request_cpu_seconds: [:histogram, %i[route], "CPU time of the request's thread.", BUCKETS],
    jitdash_request_queue_seconds: [:histogram, [], "Time from the proxy to the application.", BUCKETS],
    jitdash_requests_total: [:counter, %i[status], "Requests by status class. An exception is a 5xx."],
    jitdash_request_errors_total: [:counter, %i[route], "Requests that ended in a 5xx or an exception."],
    jitdash_job_duration_seconds: [:histogram, %i[job_class], "Time to run a job.", JOB_BUCKETS],
    jitdash_job_cpu_seconds: [:histogram, %i[job_class], "CPU time of the job's thread.", JOB_BUCKETS],
    jitdash_job_queue_seconds: [:histogram, [], "Time that a job waited in its queue.", JOB_BUCKETS],
    jitdash_jobs_total: [:counter, %i[status], "Jobs run, as ok or failed."],
    jitdash_job_errors_total: [:counter, %i[job_class], "Jobs that raised an exception."],
    jitdash_worker_deaths_total: [:counter, %i[signal], "Workers that did not exit cleanly."],
    jitdash_host_memory_limit_bytes: [:gauge, [], "The cgroup's memory limit, or else the machine's memory."],
    jitdash_host_memory_used_bytes: [:gauge, [], "How much of that is in use, less cache that can be freed."],
    jitdash_gc_seconds_total: [:counter, PROCESS, "Time spent collecting garbage."],
    jitdash_process_cpu_seconds_total: [:counter, PROCESS, "CPU time of the process."],
    jitdash_process_pss_bytes: [:gauge, PROCESS, "Resident memory, with shared pages divided among their users."],
    jitdash_process_rss_bytes: [:gauge, PROCESS, "Resident memory."],
    jitdash_process_start_time_seconds: [:gauge, PROCESS, "When the process started or was forked."],
    jitdash_refork_generation: [:gauge, PROCESS, "pitchfork's refork generation."],
    jitdash_split_info: [:gauge, [*PROCESS, :setting], "1 for the split's setting."],
    jitdash_split_problem: [:gauge, [*PROCESS, :problem], "1 for each reason why the split is not as it was set."],
    jitdash_split_switched: [:gauge, PROCESS, "1 if the worker took another's place because the split changed."],
    jitdash_fuse_blown_time_seconds: [:gauge, [*PROCESS, :location], "When the JIT's crashes blew the fuse, or 0."],
    jitdash_info: [:gauge, [*PROCESS, :jit, :ruby_version], "1 for the JIT and the Ruby in use."],
    jitdash_jit_enabled: [:gauge, PROCESS, "1 if a JIT is on."],
    jitdash_jit_code_bytes: [:gauge, PROCESS, "Machine code."],
    jitdash_jit_metadata_bytes: [:gauge, PROCESS, "The JIT's own data."],
    jitdash_jit_limit_bytes: [:gauge, PROCESS, "Cap on code and metadata together."],
    jitdash_jit_code_limit_bytes: [:gauge, PROCESS, "Cap on code alone."],
    jitdash_jit_cap_expected: [:gauge, PROCESS, "1 if the JIT is meant to reach its cap."],
    jitdash_jit_compiled_iseqs: [:gauge, PROCESS, "Methods and blocks compiled."],
    jitdash_jit_compile_seconds: [:gauge, PROCESS, "Time spent compiling."],
    jitdash_jit_compile_failures: [:gauge, PROCESS, "Compilations that failed."],
    jitdash_jit_invalidations: [:gauge, PROCESS, "Compiled blocks invalidated."],
    jitdash_jit_compiled_blocks: [:gauge, PROCESS, "Basic blocks compiled, counting each time."],
    jitdash_jit_constant_invalidations: [:gauge, PROCESS, "Caches of constants that were cleared while in use."],
    jitdash_jit_invalidated_by: [:gauge, [*PROCESS, :culprit], "Times that a line threw compiled code away."],
    jitdash_jit_resets: [:gauge, PROCESS, "Times that a TracePoint with a target threw all code away."],
    jitdash_jit_traced: [:gauge, PROCESS, "1 if tracing keeps the JIT from running code."],
    jitdash_jit_traced_by: [:gauge, [*PROCESS, :culprit], "When the tracer was found."],
    jitdash_jit_code_gcs: [:gauge, PROCESS, "Times that all code was collected."],
    jitdash_jit_side_exits: [:gauge, PROCESS, "Exits from compiled code to the interpreter."],
    jitdash_jit_ratio: [:gauge, PROCESS, "Share of instructions run in compiled code."]
  }.freeze

  # @rbs!
  #   type labels = Hash[Symbol, String]
  #   type env = Hash[String, untyped]
  #   type response = [Integer, Hash[String, String], untyped]
  #   interface _Sink
  #     # Adds to a counter or a histogram, or sets a gauge. nil withdraws a gauge.
  #     def publish: (Symbol name, labels labels, Numeric? value) -> void
  #   end
end
