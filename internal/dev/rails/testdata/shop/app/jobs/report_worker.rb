# frozen_string_literal: true

# A plain Sidekiq job.
class ReportWorker
  include Sidekiq::Job

  def perform = %w[oak steel].each { |word| Product.search(word) }
end
