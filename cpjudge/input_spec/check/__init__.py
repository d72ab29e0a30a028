"""Checking an input against its spec. `reader` starts it."""
