# frozen_string_literal: true

# A product of a catalogue that is kept in memory.
class Product
  WORDS = %w[red green blue small large oak steel linen lamp chair table shelf].freeze

  attr_reader :id, :name, :cents

  def self.all = (@all ||= Array.new(120) { |id| new(id) })

  # Sorts the catalogue by how many letters of a name differ from the query's.
  def self.search(query) = all.min_by(10) { |product| product.distance(query) }

  def initialize(id)
    @id = id
    @name = WORDS.values_at(id % 5, 5 + (id % 3), 8 + (id % 4)).join(" ")
    @cents = 100 + (id * 7919 % 50_000)
  end

  def distance(query)
    (0...name.size).map { |at| (0...query.size).count { |n| name.getbyte(at + n) != query.getbyte(n) } }.min
  end
end
