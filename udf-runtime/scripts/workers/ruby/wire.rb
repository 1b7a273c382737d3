# frozen_string_literal: true

require "date"
require_relative "pigudf"

module UdfWorker
  # Values to and from the bytes of the worker protocol.
  module Wire
    EPOCH_DAY = 2_440_588
    BILLION = 1_000_000_000
    MAX_NESTING = 128
    MAX_MESSAGE = 1 << 30
    NUMBERS = { "i" => ["l<", 4], "q" => ["q<", 8], "f" => ["e", 4], "d" => ["E", 8], "?" => ["C", 1] }.freeze

    # Ruby has no class for either. They count exact seconds.
    TimeOfDay = Struct.new(:seconds)
    Duration = Struct.new(:seconds)

    # A result that was written at once, among others that wait to be packed.
    Encoded = Struct.new(:bytes)

    # Reads one message.
    class Reader
      def initialize(data)
        @data = data
        @at = 0
      end

      def value
        case (tag = take(1))
        when "i", "q", "f", "d" then number(tag)
        when "s" then text
        when "[", "(" then values
        when "N" then nil
        when "T", "F" then tag == "T"
        when "n" then Integer(text, 10)
        when "m" then decimal(text)
        when "b" then take(count)
        when "D" then Date.jd(EPOCH_DAY + number("i"), Date::GREGORIAN)
        when "C" then TimeOfDay.new(Rational(number("q"), BILLION))
        when "U" then Duration.new(number("q") + Rational(number("i"), BILLION))
        when "W" then datetime
        when "{" then DataBag.of(values)
        when "L" then text && value
        when "M" then Array.new(count) { [value, value] }.to_h
        else column(tag)
        end
      end

      private

      def column(tag)
        case tag
        when "P" then packed
        when "S" then count == 1 ? [text] : text.split("\0", -1)
        when "H" then value.then { |holes| value.tap { |list| holes.each { |hole| list[hole] = nil } } }
        when "Z" then value.transpose
        when "G" then value.then { |lengths| value.then { |rows| lengths.map { |length| DataBag.of(rows.shift(length)) } } }
        else raise ArgumentError, "a value is malformed"
        end
      end

      def take(length)
        raise ArgumentError, "a value is cut short" if (@at += length) > @data.bytesize

        @data.byteslice(@at - length, length)
      end

      def number(kind)
        directive, size = NUMBERS[kind]
        take(size).unpack1(directive)
      end

      def count
        take(4).unpack1("L<")
      end

      def text
        take(count).force_encoding(Encoding::UTF_8)
      end

      def values
        count.times.map { value }
      end

      # Loaded late, since it left the default library in Ruby 3.4.
      def decimal(digits)
        require "bigdecimal"
        BigDecimal(digits)
      end

      def packed
        kind = take(1)
        directive, size = NUMBERS[kind]
        list = take(count * size).unpack("#{directive}*")
        kind == "?" ? list.map! { |byte| byte == 1 } : list
      end

      def datetime
        seconds, nanos, offset = take(16).unpack("q<l<l<")
        Time.at(seconds, nanos, :nsec, in: ["", "UTC"].include?(text) ? "UTC" : offset)
      end
    end

    class << self
      def decode(data)
        Reader.new(data).value
      end

      def encode(value, out = String.new, depth = 0)
        raise ArgumentError, "it contains itself or nests too deeply" if depth > MAX_NESTING

        case value
        when nil then out << "N"
        when true, false then out << (value ? "T" : "F")
        when Integer then value.bit_length < 64 ? ["q", value].pack("aq<", buffer: out) : sized("n", value.to_s, out)
        when Float then ["d", value].pack("aE", buffer: out)
        when String then string(value, out)
        when Symbol then string(value.to_s, out)
        when Array then sequence("(", value, out, depth)
        when Hash then value.each_with_object(counted("M", value.size, out)) { |pair, _| pair.each { |part| encode(part, out, depth + 1) } }
        when Time, Date, TimeOfDay, Duration then moment(value, out)
        when Struct then record(value.members, value.to_a, out, depth)
        when DataBag then sequence("{", value.to_a, out, depth)
        when Range then sequence("{", value.to_a, out, depth)
        when Enumerator then streamed(value, out, depth)
        when Rational then encode(value.denominator == 1 ? value.to_i : value.to_f, out)
        else other(value, out, depth)
        end
      end

      # A result as it is now, since the script may refill it.
      def snapshot(value)
        case value
        when String then value * 1 # A copy, in half the time of `dup`.
        when Float, Integer, nil, true, false then value
        else Encoded.new(encode_result(value))
        end
      end

      def within_limit(bytes)
        bytes.bytesize > MAX_MESSAGE ? raise(NoMemoryError) : bytes
      end

      # `values` are snapshots, and `output` is the type that the host wants.
      def encode_column(values, output)
        holes = values.compact.size == values.size ? [] : values.each_index.select { |row| values[row].nil? }
        filler = values.find { |value| !value.nil? }
        packed = pack(holes.empty? ? values : values.map { |value| value.nil? ? filler : value }, output)
        return (holes.empty? ? packed : "H".b << pack(holes, "long") << packed) if packed

        values.each_with_object(counted("[", values.size, String.new)) do |value, out|
          within_limit(out << (value.is_a?(Encoded) ? value.bytes : encode_result(value)))
        end
      end

      def counted(tag, count, out)
        [tag, count].pack("aL<", buffer: out)
      end

      private

      def sized(tag, data, out)
        [tag, data.bytesize, data].pack("aL<a*", buffer: out)
      end

      def string(value, out)
        return sized("b", value, out) if value.encoding == Encoding::BINARY

        text = value.encode(Encoding::UTF_8)
        sized(text.valid_encoding? ? "s" : "b", text, out)
      end

      def sequence(tag, items, out, depth)
        items.each_with_object(counted(tag, items.size, out)) { |item, _| encode(item, out, depth + 1) }
      end

      # With its names, the host pairs the values with a schema's fields by name.
      def record(names, values, out, depth)
        sequence("(", values, sized("L", names.join("\0"), out), depth)
      end

      # Each item may be refilled for the next, and they may never end.
      def streamed(items, out, depth)
        count = 0
        body = String.new
        items.each_entry do |item|
          within_limit(encode(item, body, depth + 1))
          count += 1
        end
        counted("{", count, out) << body
      end

      def moment(value, out)
        case value
        when Time then ["W", value.to_i, value.nsec, value.utc_offset, 3, "UTC"].pack("aq<l<l<L<a*", buffer: out)
        when DateTime then moment(value.to_time, out)
        when Date then ["D", value.jd - EPOCH_DAY].pack("al<", buffer: out)
        when TimeOfDay then ["C", (value.seconds * BILLION).round].pack("aq<", buffer: out)
        else ["U", *(value.seconds * BILLION).round.divmod(BILLION)].pack("aq<l<", buffer: out)
        end
      end

      def other(value, out, depth)
        return record(value.members, value.to_h.values, out, depth) if RUBY_VERSION >= "3.2" && value.is_a?(Data)

        return encode(value.to_hash, out, depth) if RUBY_ENGINE == "jruby" && value.is_a?(java.util.Map)
        return sequence("{", value.to_a, out, depth) if RUBY_ENGINE == "jruby" && value.is_a?(java.lang.Iterable)

        case value.class.name
        when "BigDecimal" then sized("m", value.to_s("F"), out)
        when "OpenStruct" then encode(value.to_h, out, depth)
        when "Set" then sequence("{", value.to_a, out, depth)
        else raise TypeError, "#{value.inspect} has no type in a schema"
        end
      end

      # A value that cannot be written is its own row's error, which the host words.
      def encode_result(value)
        encode(value)
      rescue StandardError => e
        sized("x", "of class #{value.class} (#{e.message})".scrub, String.new)
      end

      def pack(values, output)
        return if values.empty?

        if values.all?(Integer)
          ["Pq", values.size].pack("a2L<") << values.pack("q<*") if values.minmax.all? { |n| n.bit_length < 64 }
        elsif values.all?(Float) then ["Pd", values.size].pack("a2L<") << values.pack("E*")
        elsif values.all?(String) then pack_texts(values) if %w[chararray bytearray].include?(output)
        elsif output == "boolean" && values.count(true) + values.count(false) == values.size
          ["P?", values.size].pack("a2L<") << values.map { |value| value ? 1 : 0 }.pack("C*")
        end
      end

      def pack_texts(values)
        joined = within_limit(values.join("\0"))
        return unless joined.ascii_only? || (joined.encoding == Encoding::UTF_8 && joined.valid_encoding?)

        ["S", values.size, joined.bytesize, joined].pack("aL<L<a*") if joined.b.count("\0") == values.size - 1
      rescue Encoding::CompatibilityError
        nil
      end
    end
  end
end
