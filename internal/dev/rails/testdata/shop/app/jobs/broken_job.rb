# frozen_string_literal: true

# An Active Job whose backtrace goes to the log.
class BrokenJob < ActiveJob::Base
  def perform = raise("this job is broken")
end
