# frozen_string_literal: true

# An Active Job.
class IndexJob < ActiveJob::Base
  def perform = %w[lamp chair].each { |word| Product.search(word) }
end
