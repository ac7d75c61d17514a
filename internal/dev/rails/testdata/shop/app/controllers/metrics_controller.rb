# frozen_string_literal: true

# The shop's own metrics, at the path of the probe's page.
class MetricsController < ActionController::API
  SAVED = [] # rubocop:disable Style/MutableConstant -- it stands for a table

  def index = render(json: SAVED)

  def show = render(json: SAVED.fetch(params[:id].to_i))

  def create = render(json: SAVED.push(params.fetch(:name)), status: :created)

  def destroy = render(json: SAVED.clear)
end
