# frozen_string_literal: true

require_relative "probe_case"

# Jobs, as Sidekiq's middleware and Active Job's callback hand them over.
class JobTest < ProbeCase
  def test_times_and_failures_by_class
    metrics = after_jobs do
      assert_equal :done, sidekiq("class" => "Mail", "enqueued_at" => Time.now.to_f - 50) { burn(0.01) || :done }
      assert_raises(KeyError) { sidekiq("class" => "Report") { raise KeyError } }
    end
    assert_operator metrics['job_cpu_seconds_sum{job_class="Mail"}'], :>=, 0.01
    assert_equal [0, 1], metrics.values_at(errors("Mail"), errors("Report"))
    assert_equal [1, 1], metrics.values_at('jobs_total{status="ok"}', 'jobs_total{status="failed"}')
    assert_includes 50..80, metrics["job_queue_seconds_sum"]
    assert_includes metrics, 'process_pss_bytes{worker="0",role="job"}'
    assert_empty metrics.keys.grep(/\Arequest/)
  end

  def test_an_active_job_counts_once_and_fails_even_if_it_is_retried
    metrics = after_jobs do
      sidekiq("class" => "Wrapper", "wrapped" => "Mail") { active_job("Mail", IOError.new) }
      sidekiq("class" => "Batch") { active_job("Part", IOError.new) }
    end
    assert_equal({ errors("Mail") => 1, errors("Batch") => 0 }, metrics.select { |name, _| name.include?("errors") })
  end

  def test_a_job_that_is_put_back_has_not_run
    metrics = after_jobs do
      shutdown = Object.const_set(:Sidekiq, Module.new).const_set(:Shutdown, Class.new(Interrupt))
      assert_raises(shutdown) { sidekiq("class" => "Long") { raise shutdown } }
    end
    assert_empty metrics.keys.grep(/Long/)
  end

  def test_a_job_process_says_that_it_is_not_split
    said = isolated { (JitdashProbe.split = :yjit) && capture_io { 2.times { sidekiq("class" => "Mail") { 1 } } }.last }
    assert_match(/\Ajitdash probe: job processes are not split.*\n\z/, said)
  end

  def test_a_job_at_boot_does_not_make_a_web_process_a_job_process
    metrics = isolated { active_job("Warm") && request && scrape }
    assert_equal [worker("jit_enabled")], metrics.keys.grep(/jit_enabled/)
  end

  private

  def sidekiq(job, &) = JitdashProbe::Jobs::SidekiqMiddleware.new.call(nil, job, "default", &)

  def active_job(name, error = nil)
    job = Object.const_set(name, Struct.new(:enqueued_at, :scheduled_at)).new
    JitdashProbe::ActiveJobEvents.start("perform.active_job", "1", { job: job })
    JitdashProbe::ActiveJobEvents.finish("perform.active_job", "1", { job: job, exception_object: error })
    job
  end

  def errors(name) = %(job_errors_total{job_class="#{name}"})

  def after_jobs
    isolated do
      yield
      parse(JitdashProbe.job_reporter.page)
    end
  end
end
