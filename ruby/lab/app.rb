# frozen_string_literal: true

require "digest"
require "json"
require "uri"
require_relative "forum"
require_relative "view"

module Lab
  # App is a small forum, as a Rack application: it routes, checks permissions,
  # builds records, renders Markdown and templates, and writes JSON.
  class App
    PAGE = 21
    ROUTES = {
      %r{\A/latest\z} => %w[list latest],
      %r{\A/t/(\d+)} => %w[topics show],
      %r{\A/search\z} => %w[search query],
      %r{\A/u/(\d+)\.json\z} => %w[users show]
    }.freeze

    # Request is what an action is given.
    Request = Struct.new(:id, :params, :viewer, :view)

    # @rbs (Forum forum) -> void
    def initialize(forum)
      @forum = forum
    end

    # @rbs (Hash[String, untyped] env) -> Array[untyped]
    def call(env)
      pattern, route = ROUTES.find { |candidate, _| candidate.match?(env["PATH_INFO"]) }
      return [404, {}, ["not found\n"]] unless route

      env["jitdash.route"] = route.join("#")
      type, body = send(route.join("_"), request(env, pattern))
      [200, { "content-type" => type, "etag" => %("#{Digest::SHA256.hexdigest(body[0, 1024])}") }, [body]]
    end

    private

    # @rbs (Hash[String, untyped] env, Regexp pattern) -> Request
    def request(env, pattern)
      params = URI.decode_www_form(env["QUERY_STRING"].encode("US-ASCII", invalid: :replace, undef: :replace)).to_h
      viewer = @forum.user(params["viewer"].to_i)
      Request.new(env["PATH_INFO"][pattern, 1].to_i, params, viewer, View.new(@forum, viewer))
    end

    # @rbs (Request request) -> [String, String]
    def list_latest(request)
      html(request, "Latest", request.view.topic_list(visible(request).max_by(PAGE, &:heat)))
    end

    # @rbs (Request request) -> [String, String]
    def topics_show(request)
      topic = @forum.topic(request.id)
      related = visible(request).select { |other| other.tags.intersect?(topic.tags) }.max_by(5, &:heat)
      html(request, topic.title, request.view.post_list(@forum.posts(topic)) + request.view.topic_list(related))
    end

    # @rbs (Request request) -> [String, String]
    def search_query(request)
      query = request.params["q"].to_s.scrub.downcase[0, 20]
      found = visible(request).min_by(PAGE / 3) { |topic| topic.tags.map { |tag| edit_distance(tag, query) }.min }
      html(request, "Search", request.view.topic_list(found))
    end

    # @rbs (Request request) -> [String, String]
    def users_show(request)
      user = @forum.user(request.id)
      posts = @forum.topics.flat_map { |topic| @forum.posts(topic).select { |post| post.user_id == user.id } }
      best = posts.max_by(5, &:likes).map { |post| summary(post) }
      ["application/json", JSON.generate(name: user.name, level: user.level, likes: posts.sum(&:likes), posts: best)]
    end

    # @rbs (Post post) -> Hash[Symbol, untyped]
    def summary(post)
      { id: post.id, topic: @forum.topic(post.topic_id).title, excerpt: Markdown.parse(post.raw).words.first(20) * " " }
    end

    # @rbs (Request request) -> Array[Topic]
    def visible(request) = @forum.topics.select { |topic| request.viewer.can_see?(topic) }

    # @rbs (Request request, String title, String content) -> [String, String]
    def html(request, title, content) = ["text/html; charset=utf-8", request.view.layout(title, content)]

    # Search forgives typing mistakes.
    # @rbs (String word, String query) -> Integer
    def edit_distance(word, query)
      row = (0..query.bytesize).to_a
      word.each_byte do |letter|
        above = row
        row = [above.first + 1]
        query.each_byte do |typed|
          column = row.size
          row << [row.last + 1, above[column] + 1, above[column - 1] + (letter == typed ? 0 : 1)].min
        end
      end
      row.last
    end
  end
end
