# frozen_string_literal: true

require "erb"
require_relative "markdown"

module Lab
  # View holds the compiled templates and their helpers.
  class View
    include ERB::Util

    AGES = { "d" => 86_400, "h" => 3600, "m" => 60, "s" => 1 }.freeze

    TEMPLATES = {
      "layout(title, content)" => <<~HTML,
        <!doctype html><title><%= h title %></title>
        <header><%= avatar(@viewer) %></header><main><%= content %></main>
      HTML
      "topic_list(topics)" => <<~HTML,
        <table><% topics.each do |topic| %>
          <tr><td><%= link_to(topic.title, "/t/\#{topic.id}/\#{topic.slug}", class: "title") %></td>
          <td><% topic.tags.each do |tag| %><%= link_to(tag, "/search?q=\#{tag}", class: "tag") %><% end %></td>
          <td><%= avatar(@forum.user(topic.user_id)) %></td>
          <td><%= topic.replies %></td><td><%= abbreviate(topic.views) %></td><td><%= ago(topic.age) %></td></tr>
        <% end %></table>
      HTML
      "post_list(posts)" => <<~HTML
        <% posts.each do |post| %>
          <article id="post-<%= post.id %>"><%= avatar(@forum.user(post.user_id)) %>
          <time><%= ago(post.age) %></time><%= cook(post.raw) %>
          <footer><%= tag(:button, abbreviate(post.likes), class: "like", data_post: post.id) %>
          <% if @viewer.can_edit?(post) %><%= link_to("Edit", "/p/\#{post.id}/edit") %><% end %></footer></article>
        <% end %>
      HTML
    }.freeze
    TEMPLATES.each { |signature, source| ERB.new(source).def_method(self, signature) }

    # @rbs (Forum forum, User viewer) -> void
    def initialize(forum, viewer)
      @forum = forum
      @viewer = viewer
    end

    private

    # @rbs (Symbol name, String content, **untyped attributes) -> String
    def tag(name, content, **attributes)
      pairs = attributes.map { |key, value| %( #{key.name.tr("_", "-")}="#{h value}") }
      "<#{name}#{pairs.join}>#{content}</#{name}>"
    end

    # @rbs (String text, String path, **untyped attributes) -> String
    def link_to(text, path, **attributes) = tag(:a, h(text), href: path, **attributes)

    # @rbs (User user) -> String
    def avatar(user)
      hue = user.name.each_byte.reduce(0) { |sum, byte| ((sum * 31) + byte) % 360 }
      link_to(user.name, "/u/#{user.id}", class: user.level, style: "--hue: #{hue}")
    end

    # @rbs (String raw) -> String
    def cook(raw) = Markdown.parse(raw).html(+"")

    # @rbs (Integer number) -> String
    def abbreviate(number) = number < 1000 ? number.to_s : "#{(number / 1000.0).round(1)}k"

    # @rbs (Integer seconds) -> String
    def ago(seconds)
      unit, length = AGES.find { |_, size| seconds >= size }
      unit ? "#{seconds / length}#{unit}" : "now"
    end
  end
end
