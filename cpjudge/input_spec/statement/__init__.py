"""Reading what a statement says about the input, and about checking the output."""
