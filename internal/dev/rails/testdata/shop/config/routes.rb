# frozen_string_literal: true

Rails.application.routes.draw do
  get "up" => "rails/health#show"
  get "products" => "products#index"
  get "search" => "products#search"
  get "broken" => "products#broken"
  get "enqueue" => "products#enqueue"
end
