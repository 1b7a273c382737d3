"""The conformance suite: queries with their right answers, and what an adapter needs to run them in a host."""
