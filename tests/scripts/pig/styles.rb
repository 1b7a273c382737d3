# encoding: utf-8
require 'pigudf'
require 'java'
java_import java.util.Locale
java_import 'org.apache.pig.data.DataType'

class Styles < PigUdf
  outputSchema "n:long"
  def noisy text
    puts "got #{text}"
    text.nil? ? 0 : text.size
  end

  outputSchema "day:chararray"
  def weekday(days)
    calendar = java.util.GregorianCalendar.new(2020, 0, 1)
    calendar.add(java.util.Calendar::DATE, days || 0)
    java.text.SimpleDateFormat.new('EEE d MMM', Locale::US).format(calendar.time)
  end

  outputSchema "code:long"
  def type_code(n)
    DataType.find_type_by_name(n.is_a?(Fixnum) ? 'long' : 'chararray')
  end

  outputSchema "words:{(word:chararray,size:long)}"
  def sized(words)
    bag = DataBag.new
    words.each { |row| bag.add([row[0], row[0].size]) } if words
    bag
  end

  outputSchemaFunction :same
  def squared(n)
    n && n * n
  end

  def same(arguments)
    arguments
  end

  def halved(n)
    n && n / 2
  end
  outputSchema :halved, "half:long"

  def bytes(raw)
    raw && DataByteArray.new(raw.to_s.reverse)
  end

  filterFunc
  def long_enough(text)
    text.to_s.size > 3
  end

  outputSchema "name:chararray"
  def class_of(value)
    value.class.name
  end

  outputSchema "version:chararray"
  def version
    RUBY_VERSION
  end
end

Shout = PigUdf.evalfunc("text:chararray") { |text| "#{text}é!" }

class Total < AlgebraicPigUdf
  output_schema Schema.long
  def initial(n)
    n || 0
  end

  def intermed(parts)
    sum = 0
    parts.flatten { |part| sum += part }
    sum
  end

  def final(parts)
    intermed(parts)
  end
end

class Bags < AccumulatorPigUdf
  output_schema Schema.long
  def exec(rows)
    @bags = (@bags || 0) + 1
  end

  def get
    @bags
  end
end
