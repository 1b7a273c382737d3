# Starts the Ruby worker. Every version of Ruby must be able to read this file.

if (RUBY_VERSION.split(".").map { |part| part.to_i } <=> [3, 1]) < 0
  abort "udf needs Ruby 3.1 or later, and this is #{RUBY_VERSION}; set UDF_RUBY to a newer one"
end

$LOAD_PATH.unshift(__dir__)
require_relative "worker"

UdfWorker::Server.new.serve
