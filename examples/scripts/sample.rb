require "pigudf"

class Sample < PigUdf
  outputSchema "initials:chararray"
  def initials(name)
    name&.split&.map { |word| word[0].upcase }&.join
  end

  outputSchemaFunction :same_type
  def square(x)
    x && x * x
  end

  def same_type(arguments)
    arguments
  end

  outputSchema "weight:(kilos:long,grams:long)"
  def split_weight(grams)
    grams&.divmod(1000)
  end

  outputSchema "counts:{(word:chararray,n:long)}"
  def tally(words)
    DataBag.new((words&.flatten || []).tally.sort)
  end
end

# The greatest value less the least, ignoring NaN. A partial result is the pair of them.
class Spread < AlgebraicPigUdf
  output_schema "spread:double"

  def initial(x)
    x && !Float(x).nan? ? [Float(x)] * 2 : []
  end

  def intermed(partials)
    partials.flatten.flatten.compact.minmax
  end

  def final(partials)
    least, greatest = intermed(partials)
    least && greatest - least
  end
end
