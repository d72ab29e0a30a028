"""The phrases in which a statement says things of its input. Each function reads one sort."""
