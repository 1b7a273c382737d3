# frozen_string_literal: true

# A list of fields, as a schema function takes and returns. A bag holds one tuple, as in Pig.
class Schema
  PIG_SCALARS = %w[boolean int long float double biginteger bigdecimal chararray bytearray datetime].freeze

  Field = Struct.new(:name, :type, :inside) do
    def to_s
      return "`#{name.to_s.gsub("`") { "``" }}`:#{spelled}" if name

      # Any other bare word would be read as a name.
      inside || PIG_SCALARS.include?(type[/\w+/]) ? spelled : ":#{spelled}"
    end

    def spelled
      case type
      when "tuple" then "(#{inside})"
      when "bag" then "{(#{inside.fields.map(&:type) == ["tuple"] ? inside.in : inside})}"
      when "map" then "[#{inside.fields.first&.spelled}]"
      else type
      end
    end
  end

  class << self
    # Asks the host to read schema text.
    attr_accessor :parser

    def received(fields)
      new(fields.map { |name, type, inside| Field.new(name, type, inside && received(inside)) })
    end

    PIG_SCALARS.each do |type|
      define_method(type) { |name = nil| new(Field.new(name, type)) }
    end

    { tuple: :t, bag: :b, map: :m }.each do |kind, letter|
      define_method(kind) { |name = nil, inside| new(Field.new(name, kind.to_s, new(inside))) }
      alias_method letter, kind
    end
  end

  include Enumerable
  attr_reader :fields

  # Takes schema text, a schema, or an array of either.
  def initialize(source = [])
    @fields = case source
              when String then Schema.received(Schema.parser.call(source)).fields
              when Schema then source.fields.dup
              when Field then [source]
              else source.flat_map { |part| Schema.new(part).fields }
              end
  end

  # The field at a position or of a name, or those of a range, as a schema.
  def [](key)
    found = key.is_a?(Integer) || key.is_a?(Range) ? fields[key] : fields.find { |field| field.name == key.to_s }
    Schema.new(found || raise(IndexError, "the schema #{self} has no field #{key.inspect}"))
  end

  # What is inside the only field.
  def in
    only.inside || raise(TypeError, "#{self} is not a tuple, a bag or a map")
  end

  def name
    only.name
  end

  def name=(name)
    only.name = name
  end

  def type
    only.type
  end

  def size
    fields.size
  end

  def each
    fields.each { |field| yield Schema.new(field) }
  end

  def add(*others)
    Schema.new([self, *others])
  end

  def add!(*others)
    tap { fields.concat(Schema.new(others).fields) }
  end

  def to_s
    fields.join(",")
  end

  alias length size
  alias << add!
  alias inspect to_s

  private

  def only
    size == 1 ? fields.first : raise(IndexError, "the schema #{self} does not have just one field")
  end
end
