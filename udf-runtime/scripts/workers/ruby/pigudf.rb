# frozen_string_literal: true

# What `require 'pigudf'` gives a script.

require_relative "schema"

# A bag of tuples, each an Array.
class DataBag
  include Enumerable

  def self.of(rows)
    new.tap { |bag| bag.instance_variable_set(:@rows, rows) }
  end

  def initialize(rows = [])
    @rows = []
    rows.each { |row| add(row) }
  end

  def initialize_copy(_)
    @rows = @rows.dup
  end

  # Adds a tuple, or the tuples of a bag. Any other value is a tuple of one field.
  def add(row)
    row.is_a?(DataBag) ? @rows.concat(row.to_a) : @rows << (row.is_a?(Array) ? row : [row])
    self
  end
  alias << add

  def each(&block)
    block ? tap { @rows.each(&block) } : @rows.each
  end

  # The first field of each tuple.
  def flatten(&block)
    @rows.map { |row| row&.first }.each(&block).then { |fields| block ? self : fields.to_a }
  end
  alias flat_each flatten

  def size
    @rows.size
  end
  alias length size
  def empty?
    @rows.empty?
  end

  def clear
    tap { @rows.clear }
  end

  def ==(other)
    other.is_a?(DataBag) && to_a == other.to_a
  end

  def to_s
    "{#{@rows.map { |row| "(#{row&.join(",")})" }.join(",")}}"
  end
  alias inspect to_s
end

# Bytes that a script makes. Those that it is given are a binary String too.
class DataByteArray < String
  def initialize(*parts)
    super(parts.map { |part| part.to_s.b }.join.b)
  end

  def to_s
    String.new(self).force_encoding(Encoding::UTF_8)
  end
end

module UdfWorker
  # What a script says about a function before it defines it. `computed_by` is a method's name or a block.
  Marks = Struct.new(:output, :computed_by, :volatile)

  # A function that is made from a block, and named by the constant that holds it.
  BlockFunction = Struct.new(:marks, :block, :file) do
    def call(*arguments, &given)
      block.call(*arguments, &given)
    end
    ruby2_keywords :call if respond_to?(:ruby2_keywords, true)
  end

  # The class methods that mark a function.
  module Marking
    # The place of the `class` line.
    attr_accessor :defined_at

    def inherited(child)
      super
      child.defined_at = caller_locations.find { |frame| frame.base_label != "inherited" }
    end

    def marks
      @marks ||= Marks.new
    end

    def output_schema(schema = nil, &block)
      block ? marks.computed_by = block : marks.output = schema.to_s
    end

    def output_schema_function(name)
      marks.computed_by = name.to_sym
    end

    def volatile
      marks.volatile = true
    end

    alias outputSchema output_schema
    alias outputSchemaFunction output_schema_function
  end
end

# Each public method of a subclass is a function.
class PigUdf
  extend UdfWorker::Marking

  class << self
    def marked
      @marked ||= {}
    end

    # Given a name first, these mark that method in place of the next.
    def output_schema(*arguments, &block)
      arguments.size == 2 ? marks_of(arguments.first).output = arguments.last.to_s : super
    end

    def output_schema_function(*arguments)
      arguments.size == 2 ? marks_of(arguments.first).computed_by = arguments.last.to_sym : super
    end

    def filter_func(*name)
      output_schema(*name, "boolean")
    end

    def evalfunc(schema = nil, &block)
      file = caller_locations.map(&:path).find { |path| path != __FILE__ }
      UdfWorker::BlockFunction.new(UdfWorker::Marks.new(schema&.to_s), block, file)
    end

    def filterfunc(&block)
      evalfunc("boolean", &block)
    end

    alias outputSchema output_schema
    alias outputSchemaFunction output_schema_function
    alias filterFunc filter_func
    alias eval_func evalfunc
    alias evalFunc evalfunc

    def method_added(name)
      super
      marked[name] = named_marks.delete(name) || marks
      @marks = nil
    end

    private

    def named_marks
      @named_marks ||= {}
    end

    def marks_of(name)
      marked[name.to_sym] || (named_marks[name.to_sym] ||= UdfWorker::Marks.new)
    end
  end
end

# A subclass with `initial`, `intermed` and `final` is an aggregate.
class AlgebraicPigUdf
  extend UdfWorker::Marking
end

# A subclass with `exec` and `get` is an aggregate.
class AccumulatorPigUdf
  extend UdfWorker::Marking
end
