# frozen_string_literal: true

require_relative "wire"

module UdfWorker
  # Blames a row for its cause.
  class RowFailure < StandardError
    attr_reader :row

    def initialize(row)
      super()
      @row = row
    end
  end

  # What a script's code may raise, short of ending the process.
  FAILURES = [StandardError, ScriptError, SystemStackError,
              *([java.lang.Exception, java.lang.LinkageError, java.lang.StackOverflowError] if RUBY_ENGINE == "jruby")].freeze

  # What all kinds of function share. `owner` has any schema function.
  class Function
    def initialize(name, marks, owner)
      @name = name.to_s
      @marks = marks
      @owner = owner
    end

    def listing
      { name: @name, output: @marks.output, computed: !@marks.computed_by.nil?, volatile: @marks.volatile,
        problem: problem }
    end

    def schema(input)
      by = @marks.computed_by
      by.is_a?(Proc) ? by.call(input) : @owner.__send__(by, input)
    end

    private

    def problem
      by = @marks.computed_by
      "the class has no schema function `#{by}`" if by.is_a?(Symbol) && !@owner.respond_to?(by, true)
    end
  end

  # A method or a block.
  class Scalar < Function
    def initialize(name, marks, owner, callable)
      super(name, marks, owner)
      @callable = callable
    end

    def listing
      taken = @callable.parameters.select { |kind, _| %i[req opt rest].include?(kind) }
      arity = @callable.arity
      super.merge(line: @callable.source_location&.last, parameters: taken.map { |_, name| [name, "any", false] },
                  required: arity.negative? ? -arity - 1 : arity, variadic: taken.any? { |kind, _| kind == :rest })
    end

    def call(count, columns, is_try)
      results = []
      begin
        call_from(results, count, columns)
      rescue *FAILURES
        raise RowFailure, results.size unless is_try

        results << nil
        retry
      end
      results
    end

    private

    # Rows are not made into arrays for the usual numbers of arguments.
    def call_from(results, count, columns)
      first, second = columns
      width = columns.size
      row = results.size
      while row < count
        result = case width
                 when 1 then @callable.call(first[row])
                 when 2 then @callable.call(first[row], second[row])
                 else @callable.call(*columns.map { |column| column[row] })
                 end
        results << (Integer === result ? result : Wire.snapshot(result))
        row += 1
      end
    end
  end

  # An aggregate. Its state is a list of values, which merge by being put together and then reduced.
  class Aggregate < Function
    def initialize(type)
      marks = type.ancestors.grep(Marking).map(&:marks).find { |own| own.output || own.computed_by }
      super(type.name.split("::").last, marks || type.marks, type.allocate)
      @type = type
    end

    def listing
      super.merge(kind: "aggregate", line: @type.defined_at&.lineno, variadic: true,
                  parameters: [["value", "any", false], ["more", "any", false]])
    end

    # As in Pig, the schema function sees the bag of a group's rows.
    def schema(input)
      super(Schema.bag(Schema.tuple(input)))
    end

    def update(columns, groups, group_of)
      states = Array.new(groups) { [] }
      start = starter
      columns.transpose.each_with_index do |arguments, row|
        states[group_of[row]] << start.call(arguments)
      rescue *FAILURES
        raise RowFailure, row
      end
      states.map { |values| save(values) }
    end

    def merge(pieces)
      save(restore(pieces))
    end

    private

    def save(values)
      Wire.encode(reduce(values))
    end

    def restore(pieces)
      pieces.flat_map { |piece| Wire.decode(piece) }
    end

    def problem
      missing = self.class::METHODS.reject { |name| @type.public_method_defined?(name) }
      missing.empty? ? super : "the class lacks `#{missing.join("` and `")}`"
    end
  end

  # Its state is one partial result.
  class Algebraic < Aggregate
    METHODS = %i[initial intermed final].freeze

    def finish(pieces)
      instance.final(partials(restore(pieces)))
    end

    private

    def instance
      @instance ||= @type.new
    end

    def partials(values)
      DataBag.of(values.map { |value| [value] })
    end

    def starter
      ->(arguments) { copy(instance.initial(arguments.size == 1 ? arguments.first : arguments)) }
    end

    def reduce(values)
      [instance.intermed(partials(values)).tap { |partial| check(partial) }]
    end

    # `initial` may refill what it returned before `intermed` sees it.
    def copy(part)
      case part
      when Numeric then part
      when String then part.dup
      when Array then part.map { |inner| copy(inner) }
      when Hash then part.dup.transform_values! { |inner| copy(inner) }
      when DataBag then DataBag.of(copy(part.to_a))
      when Struct then part.dup.tap { |own| own.each_pair { |name, inner| own[name] = copy(inner) } }
      else part.class.name == "Set" ? part.class.new(copy(part.to_a)) : part
      end
    end

    # A symbol would come back from the host as a string.
    def check(part)
      case part
      when Symbol then raise TypeError, "a partial cannot hold the symbol #{part.inspect}; use a String"
      when Array, Hash, DataBag then part.each { |inner| check(inner) }
      end
    end
  end

  # It cannot merge, so its state is the rows themselves.
  class Accumulator < Aggregate
    METHODS = %i[exec get].freeze

    def finish(pieces)
      @type.new.tap { |instance| instance.exec(DataBag.of(restore(pieces))) unless pieces.empty? }.get
    end

    private

    def starter
      :itself.to_proc
    end

    def reduce(rows)
      rows
    end
  end

  # Runs a script and finds the functions that it exposes.
  module Loader
    class << self
      def functions(source, file)
        known = Object.constants
        source = source.delete_prefix("\xEF\xBB\xBF".b).force_encoding(Encoding::UTF_8)
        run(source, file)
        defined_here = ->(type) { type.name && type.defined_at&.path == file }
        types = ->(base) { descendants(base).select(&defined_here).sort_by(&:name) }
        types[PigUdf].flat_map { |type| methods_of(type) } +
          [Object, *types[PigUdf]].flat_map { |scope| blocks(scope, scope.constants(false) - known, file) } +
          aggregates(types[AlgebraicPigUdf], Algebraic) + aggregates(types[AccumulatorPigUdf], Accumulator)
      end

      private

      def run(source, file)
        return TOPLEVEL_BINDING.eval(source, file) if RUBY_ENGINE == "jruby"

        RubyVM::InstructionSequence.compile(source, file, file).eval
      end

      def descendants(type)
        type.subclasses.flat_map { |child| [child, *descendants(child)] }
      end

      def methods_of(type)
        instance = type.new
        schema_functions = [type, *descendants(type)].flat_map { |each| each.marked.values.map(&:computed_by) }
        type.marked.filter_map do |name, marks|
          next if name.start_with?("_") || schema_functions.include?(name) || !type.public_method_defined?(name)

          Scalar.new(name, marks, instance, Kernel.instance_method(:method).bind(instance).call(name))
        end
      end

      def blocks(scope, names, file)
        names.reject { |name| scope.autoload?(name) }.sort.filter_map do |name|
          made = scope.const_get(name)
          Scalar.new(name, made.marks, nil, made.block) if BlockFunction === made && made.file == file
        end
      end

      # A class that others inherit from may leave methods to them.
      def aggregates(types, kind)
        complete = ->(type) { kind::METHODS.all? { |name| type.public_method_defined?(name) } }
        types.select { |type| type.subclasses.empty? || complete[type] }.map { |type| kind.new(type) }
      end
    end
  end
end
