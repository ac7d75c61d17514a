# frozen_string_literal: true

# An Active Job that fails without Sidekiq's knowing.
class FlakyJob < ActiveJob::Base
  discard_on IOError

  def perform = raise(IOError)
end
