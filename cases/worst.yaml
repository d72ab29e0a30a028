# The shapes that `judge worst` found slowest for the quadratic solutions. All of them are within a
# few percent of a random row, since those solutions do the same work on any row of one length.

- {name: organ-pipe-500, generator: spec, shape: {n: 500, coins: organ pipe}}
- {name: few-values-500, generator: spec, shape: {n: 500, coins: few values}}
