# frozen_string_literal: true

# Methods of Ruby 3.1 that JRuby 9.3 lacks. A file that calls one would load there, and fail only in a query.

module Enumerable
  def tally(counts = {})
    each_entry { |item| counts[item] = counts.fetch(item, 0) + 1 }
    counts
  end

  def filter_map(&block)
    block ? map(&block).select(&:itself) : enum_for(:filter_map)
  end

  def compact
    reject(&:nil?)
  end
end

class Array
  def intersection(*others)
    others.reduce(uniq, :&)
  end

  def intersect?(other)
    !(self & other).empty?
  end
end

class Hash
  def except(*keys)
    dup.tap { |rest| keys.each { |key| rest.delete(key) } }
  end
end

class Symbol
  alias name to_s

  def start_with?(*prefixes)
    to_s.start_with?(*prefixes)
  end

  def end_with?(*suffixes)
    to_s.end_with?(*suffixes)
  end
end

class Class
  def subclasses
    ObjectSpace.each_object(singleton_class).select { |type| type.superclass == self && !type.singleton_class? }
  end
end
