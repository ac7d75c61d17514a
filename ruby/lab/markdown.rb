# frozen_string_literal: true

require "erb"
require "strscan"

module Lab
  # Markdown turns the forum's small dialect into a tree, and the tree into HTML or plain text.
  module Markdown
    BLOCKS = { "> " => :blockquote, "- " => :li, "# " => :h3 }.freeze
    SPANS = { /\*\*(.+?)\*\*/ => :strong, /_(.+?)_/ => :em, /`(.+?)`/ => :code }.freeze

    # Text is a leaf of the tree.
    Text = Struct.new(:value) do
      # @rbs (String out) -> String
      def html(out) = out << ERB::Util.html_escape(value)

      # @rbs () -> Array[String]
      def words = value.split
    end

    # Element is a tag with its contents.
    Element = Struct.new(:tag, :children, :href) do
      # @rbs (String out) -> String
      def html(out)
        out << (href ? %(<#{tag} href="#{ERB::Util.html_escape(href)}">) : "<#{tag}>")
        children.each { |child| child.html(out) }
        out << "</#{tag}>"
      end

      # @rbs () -> Array[String]
      def words = children.flat_map(&:words)
    end

    class << self
      # @rbs (String source) -> Element
      def parse(source)
        blocks = source.each_line(chomp: true).map do |line|
          tag = BLOCKS[line[0, 2]]
          Element.new(tag || :p, spans(tag ? line[2..] : line))
        end
        Element.new(:div, blocks)
      end

      private

      # @rbs (String line) -> Array[Element | Text]
      def spans(line)
        scanner = StringScanner.new(line)
        nodes = []
        nodes << (emphasis(scanner) || link(scanner) || Text.new(scanner.scan(/.[^*_`\[@]*/))) until scanner.eos?
        nodes
      end

      # @rbs (StringScanner scanner) -> Element?
      def emphasis(scanner)
        _, tag = SPANS.find { |pattern, _| scanner.scan(pattern) }
        Element.new(tag, spans(scanner[1])) if tag
      end

      # @rbs (StringScanner scanner) -> Element?
      def link(scanner)
        if scanner.scan(/\[(.+?)\]\((.+?)\)/)
          Element.new(:a, spans(scanner[1]), scanner[2])
        elsif scanner.scan(/@(\w+)/)
          Element.new(:a, [Text.new(scanner[0])], "/u/#{scanner[1]}")
        end
      end
    end
  end
end
