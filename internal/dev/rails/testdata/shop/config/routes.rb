# frozen_string_literal: true

Rails.application.routes.draw do
  get "up" => "rails/health#show"
  get "products" => "products#index"
  get "search" => "products#search"
  get "broken" => "products#broken"
  get "enqueue" => "products#enqueue"
  get "inline" => "products#inline"
  get "segfault" => "products#segfault" if ENV.key?("SHOP_SEGFAULT")
  mount Kiosk => "/kiosk"
  resources :metrics, only: %i[index show create destroy] if ENV.key?("SHOP_METRICS")
  ENV.fetch("SHOP_ROUTES", "0").to_i.times { |n| get "old/#{n}" => "old#page#{n}" }
end
