"""Inputs that are asked for in words, such as `n = 200000, edges: star, weights: greatest`."""
