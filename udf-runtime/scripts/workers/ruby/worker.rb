# frozen_string_literal: true

# The Ruby worker: answers the host's requests until there are no more.

require "pigudf"
require_relative "functions"

module UdfWorker
  # Each request is a method, which gives the encoded item of its answer.
  class Server
    VERSION = 1
    TOO_LARGE = "the script ran out of memory, or passed the limit of 1 GiB on a batch or its results"
    DIFFERENCES = {
      /\b(javax?|org|com)\.[a-z]+\.[\w.]*[A-Z]|\bJava::|\bjava_import\b|\.to_java\b/ => "only JRuby has Java's classes",
      /\b(Fixnum|Bignum)\b/ => "Fixnum and Bignum are Integer, or do not exist",
      /\b(RUBY_PLATFORM|RUBY_ENGINE|JRUBY_VERSION)\b/ => "this is not JRuby"
    }.freeze

    def initialize
      @requests = IO.new(3, "rb")
      @replies = IO.new(4, "wb")
      [@requests, @replies].each { |pipe| pipe.close_on_exec = true }
      @replies.sync = $stdout.sync = true
      @pid = Process.pid
      Schema.parser = method(:parse)
    end

    def serve
      reply("udf", Wire.encode(VERSION))
      loop { reply(*handle_request(receive)) }
    end

    private

    def receive
      @requests.read((@requests.read(4) || exit).unpack1("L<"))
    end

    def reply(word, *items)
      # A fork that the script returned from would answer in the worker's place.
      exit!(0) if Process.pid != @pid
      head = Wire.encode(word, Wire.counted("[", 1 + items.size, String.new))
      @replies.write([head.bytesize + items.sum(&:bytesize)].pack("L<"), head, *items)
    end

    def handle_request(message)
      word, *arguments = Wire.decode(message)
      arguments[0] = @functions[arguments[0]] unless %w[load survey].include?(word)
      item = __send__("on_#{word}", *arguments)
      ["ok", Wire.within_limit(item)]
    rescue NoMemoryError
      ["error", Wire.encode("#{@shown}: #{TOO_LARGE}"), Wire.encode(false)]
    rescue RowFailure => e
      ["error", Wire.encode(describe(e.cause)), Wire.encode(e.row)]
    rescue *FAILURES => e
      ["error", Wire.encode(describe(e)), Wire.encode(nil)]
    end

    def describe(error)
      # Ruby 3.1 adds the source line to some messages.
      message = error.message.to_s.dup.force_encoding(Encoding::UTF_8).scrub.sub(/\n\n.*\n *\^+$/, "").strip
      # A Java exception's frames are only text, with the place in brackets.
      line = error.backtrace&.filter_map { |frame| frame[/(?:\A|\()#{Regexp.escape(@file)}:(\d+)/, 1] }&.first
      if error.is_a?(SyntaxError) && (place = message.match(/\A#{Regexp.escape(@file)}:(\d+): /))
        line = place[1]
        message = place.post_match.gsub(@file) { @shown }
      end
      "#{[@shown, line].compact.join(":")}: #{error.class}: #{message}"
    end

    def parse(text)
      reply("parse", Wire.encode(text))
      word, answer = Wire.decode(receive)
      word == "ok" ? answer : raise(ArgumentError, answer)
    end

    def on_load(_engine, name, path, source)
      @file = path || name
      @shown = name
      @source = source
      $LOAD_PATH.push(File.dirname(path)) if path
      # Pig finds files in the current folder.
      $LOAD_PATH.push(Dir.pwd) if RUBY_ENGINE == "jruby"
      @functions = Loader.functions(source, @file)
      Wire.encode(@functions.map(&:listing))
    end

    def on_survey
      return Wire.encode(["JRuby #{JRUBY_VERSION}"]) if RUBY_ENGINE == "jruby"

      differences = @source.b.each_line.with_index(1).flat_map do |line, number|
        line.match?(/\A\s*#/) ? [] : DIFFERENCES.select { |sign, _| sign.match?(line) }.map { |_, why| "#{number}: #{why}" }
      end
      Wire.encode(["Ruby #{RUBY_VERSION}", *differences])
    end

    def on_schema(function, _text, fields)
      output = function.schema(Schema.received(fields))
      Wire.encode(output.is_a?(Schema) ? output.to_s : output)
    end

    def on_call(function, output, count, columns, is_try)
      results = function.call(count, columns, is_try)
      Wire.encode_column(results, output)
    end

    def on_update(function, _output, _count, *rows)
      Wire.encode(function.update(*rows))
    end

    def on_merge(function, _output, groups)
      Wire.encode(groups.map { |pieces| function.merge(pieces) })
    end

    def on_finish(function, output, groups)
      Wire.encode_column(groups.map { |pieces| Wire.snapshot(function.finish(pieces)) }, output)
    end
  end
end
