"""One policy for each command. It takes a `Context`, and returns an outcome."""
