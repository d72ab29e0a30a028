"""What every command shares: make an input, find its answer, play it, and shrink a failure."""
