# frozen_string_literal: true

# What `require 'pigudf'` gives a script.

require_relative "schema"

# A bag of tuples, each an Array.
class DataBag
  include Enumerable

  def self.of(rows) = new.tap { |bag| bag.instance_variable_set(:@rows, rows) }

  def initialize(rows = [])
    @rows = []
    rows.each { |row| add(row) }
  end

  def initialize_copy(_) = @rows = @rows.dup

  # Adds a tuple, or the tuples of a bag. Any other value is a tuple of one field.
  def add(row)
    row.is_a?(DataBag) ? @rows.concat(row.to_a) : @rows << (row.is_a?(Array) ? row : [row])
    self
  end
  alias << add

  def each(&block) = block ? tap { @rows.each(&block) } : @rows.each

  # The first field of each tuple.
  def flatten(&block) = @rows.map { |row| row&.first }.each(&block).then { |fields| block ? self : fields.to_a }
  alias flat_each flatten

  def size = @rows.size
  alias length size
  def empty? = @rows.empty?
  def clear = tap { @rows.clear }
  def ==(other) = other.is_a?(DataBag) && to_a == other.to_a
  def to_s = "{#{@rows.map { |row| "(#{row&.join(",")})" }.join(",")}}"
  alias inspect to_s
end

module UdfWorker
  # What a script says about a function before it defines it. `computed_by` is a method's name or a block.
  Marks = Struct.new(:output, :computed_by, :volatile)

  # A function that is made from a block, and named by the constant that holds it.
  BlockFunction = Struct.new(:marks, :block) do
    def call(...) = block.call(...)
  end

  # The class methods that mark a function.
  module Marking
    def marks = @marks ||= Marks.new

    def output_schema(schema = nil, &block)
      block ? marks.computed_by = block : marks.output = schema.to_s
    end

    def output_schema_function(name) = marks.computed_by = name.to_sym
    def volatile = marks.volatile = true

    alias outputSchema output_schema
    alias outputSchemaFunction output_schema_function
  end
end

# Each public method of a subclass is a function.
class PigUdf
  extend UdfWorker::Marking

  class << self
    def marked = @marked ||= {}
    def filter_func = output_schema("boolean")
    def evalfunc(schema = nil, &block) = UdfWorker::BlockFunction.new(UdfWorker::Marks.new(schema&.to_s), block)
    def filterfunc(&block) = evalfunc("boolean", &block)

    alias filterFunc filter_func
    alias eval_func evalfunc
    alias evalFunc evalfunc

    def method_added(name)
      super
      marked[name] = marks
      @marks = nil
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
