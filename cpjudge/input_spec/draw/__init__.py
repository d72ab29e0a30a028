"""Drawing valid inputs. There is one drawer, and a plan tells it the pattern of each variable.

`inputs` starts a draw, `plans` says what a plan is, and `patterns` and `graph_patterns` hold the
patterns. Users store answers for drawn inputs, so the order in which random numbers are taken must
never change, even where another order would be simpler.
"""
