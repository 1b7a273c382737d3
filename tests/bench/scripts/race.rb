require "pigudf"

class Race < PigUdf
  output_schema_function :first
  def add(a, b)
    a + b
  end

  def first(arguments)
    arguments[0]
  end

  output_schema "nanos:long"
  def bare(left, right, times)
    a = left.flatten
    b = right.flatten
    start = Process.clock_gettime(Process::CLOCK_MONOTONIC, :nanosecond)
    times.times { Array.new(a.size) { |row| add(a[row], b[row]) } }
    Process.clock_gettime(Process::CLOCK_MONOTONIC, :nanosecond) - start
  end

  output_schema "pid:long"
  def pid
    Process.pid
  end
end
