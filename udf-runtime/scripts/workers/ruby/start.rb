# Starts the Ruby worker. Every version of Ruby must be able to read this file.
# The other files keep to the syntax of Ruby 2.6, which is JRuby 9.3's.

if RUBY_ENGINE == "jruby"
  if (JRUBY_VERSION.split(".").map { |part| part.to_i } <=> [9, 3]) < 0
    abort "udf needs JRuby 9.3 or later, and this is #{JRUBY_VERSION}; set UDF_JRUBY to a newer one"
  end
elsif (RUBY_VERSION.split(".").map { |part| part.to_i } <=> [3, 1]) < 0
  abort "udf needs Ruby 3.1 or later, and this is #{RUBY_VERSION}; set UDF_RUBY to a newer one"
end

$LOAD_PATH.unshift(__dir__)
require_relative "backports" if RUBY_VERSION.start_with?("2.")
require_relative "worker"

UdfWorker::Server.new.serve
