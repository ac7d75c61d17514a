# frozen_string_literal: true

module Lab
  # Record is a row with generated, type-cast attribute readers, as an ORM makes them.
  class Record
    # @rbs (**Symbol casts) -> void
    def self.attributes(**casts)
      casts.each do |name, cast|
        class_eval <<~RUBY, __FILE__, __LINE__ + 1
          # def id = read(:id) { |raw| raw.to_i }
          def #{name} = read(:#{name}) { |raw| raw.#{cast} }
        RUBY
      end
    end

    # @rbs (Hash[Symbol, untyped] row) -> void
    def initialize(row)
      @row = row
      @cast = {}
    end

    private

    # @rbs (Symbol name) { (untyped) -> untyped } -> untyped
    def read(name) = @cast.fetch(name) { @cast[name] = yield(@row.fetch(name)) }
  end

  # User is a member of the forum.
  class User < Record
    LEVELS = %w[new basic member regular leader].freeze

    attributes id: :to_i, name: :to_s, trust: :to_i

    # @rbs () -> String
    def level = LEVELS[trust]

    # @rbs (Topic topic) -> bool
    def can_see?(topic) = topic.min_trust <= trust || topic.user_id == id

    # @rbs (Post post) -> bool
    def can_edit?(post) = trust == LEVELS.size - 1 || post.user_id == id
  end

  # Topic is a thread of posts.
  class Topic < Record
    attributes id: :to_i, user_id: :to_i, title: :to_s, tags: :split, views: :to_i, replies: :to_i,
               min_trust: :to_i, age: :to_i

    # @rbs () -> String
    def slug = title.downcase.tr(" ", "-")

    # @rbs () -> Float
    def heat = (Math.log(views + 1) + replies) / (((age / 3600.0) + 2)**1.2)
  end

  # Post is one message, in Markdown.
  class Post < Record
    attributes id: :to_i, topic_id: :to_i, user_id: :to_i, raw: :to_s, likes: :to_i, age: :to_i
  end

  # Forum stands in for the database. Each query makes new records from its rows.
  class Forum
    WORDS = %w[ruby rails deploy worker memory cache query index thread fiber server request latency profile
               method object string array heap compile upgrade release patch review test the a of to with].freeze
    MARKUP = ["**%s**", "_%s_", "`%s`", "[%s](https://example.com/docs)", "@%s", *["%s"] * 25].freeze
    BLOCKS = ["> ", "- ", "# ", "", "", ""].freeze
    USERS = 60
    TOPICS = 100
    POSTS = 8 # to a topic

    # Every host gets the same contents.
    # @rbs () -> Forum
    def self.seed = new(Random.new(1))

    # @rbs (Random random) -> void
    def initialize(random)
      @random = random
      @users = Array.new(USERS) { |id| { id: id, name: "#{pick(WORDS)}#{id}", trust: id % User::LEVELS.size } }
      @topics = Array.new(TOPICS) { |id| topic_row(id) }
      @posts = Array.new(TOPICS) { |topic| Array.new(POSTS) { |n| post_row((topic * POSTS) + n, topic) } }
    end

    # @rbs (Integer id) -> User
    def user(id) = User.new(@users[id % USERS])

    # @rbs (Integer id) -> Topic
    def topic(id) = Topic.new(@topics[id % TOPICS])

    # @rbs () -> Array[Topic]
    def topics = @topics.map { |row| Topic.new(row) }

    # @rbs (Topic topic) -> Array[Post]
    def posts(topic) = @posts[topic.id].map { |row| Post.new(row) }

    private

    # @rbs (Integer id) -> Hash[Symbol, untyped]
    def topic_row(id)
      { id: id, user_id: @random.rand(USERS), title: words(6).join(" ").capitalize, tags: words(3).join(" "),
        views: @random.rand(9000), replies: POSTS - 1, min_trust: pick([0, 0, 0, 2]), age: @random.rand(3_000_000) }
    end

    # @rbs (Integer id, Integer topic) -> Hash[Symbol, untyped]
    def post_row(id, topic)
      lines = Array.new(3) { pick(BLOCKS) + words(14).map { |word| format(pick(MARKUP), word) }.join(" ") }
      { id: id, topic_id: topic, user_id: @random.rand(USERS), raw: lines.join("\n"), likes: @random.rand(40),
        age: @random.rand(3_000_000) }
    end

    # @rbs (Integer count) -> Array[String]
    def words(count) = Array.new(count) { pick(WORDS) }

    # @rbs [T] (Array[T] choices) -> T
    def pick(choices) = choices.sample(random: @random)
  end
end
