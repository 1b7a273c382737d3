//! Python, Ruby and Groovy functions in a udf registry.
