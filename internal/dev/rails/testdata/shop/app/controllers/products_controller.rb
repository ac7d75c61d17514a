# frozen_string_literal: true

# The shop's pages. Each response names its worker.
class ProductsController < ActionController::Base
  before_action { response.set_header("x-pid", Process.pid.to_s) }

  def index = (@products = Product.all.first(20))

  def search = render(json: Product.search(params.fetch(:q)).map { |product| { id: product.id, name: product.name } })

  def broken = raise("this page is broken")

  def segfault
    require "fiddle"
    render plain: RubyVM::YJIT.enabled? ? Fiddle::Pointer.new(8)[0] : "fine"
  end

  def inline = [FlakyJob, BrokenJob].each(&:perform_now)

  def enqueue
    IndexJob.set(queue: params[:queue]).perform_later
    ReportWorker.set(queue: params[:queue]).perform_async unless defined?(SolidQueue)
    FlakyJob.set(queue: params[:queue]).perform_later if params[:flaky]
    head :ok
  end
end
