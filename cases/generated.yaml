# A seed follows from its case's name unless one is given, so these never change by themselves.
# With no `output`, the answer comes from a reference solution.

- {name: short-odd, generator: uniform, size: 13}
- {name: short-even, generator: uniform, size: 14}
- {name: short-ties, generator: few_values, size: 12, count: 2}

# The plain recursion runs out of time on the first of these, and the rest are then skipped for it.
- {name: uniform-499, generator: uniform, size: 499}
- {name: few-values-499, generator: few_values, size: 499}
- {name: falling-499, generator: monotone, size: 499, seed: 1}
- {name: mountain-499, generator: mountain, size: 499}
- {name: alternating-499, generator: alternating, size: 499}

- {name: uniform-500, generator: uniform, size: 500}
- {name: few-values-500, generator: few_values, size: 500}
- {name: rising-500, generator: monotone, size: 500, seed: 2}
- {name: valley-500, generator: valley, size: 500}
- {name: alternating-500, generator: alternating, size: 500}
- {name: all-least-500, generator: extremes, size: 500, seed: 0}
- {name: extremes-500, generator: extremes, size: 500, seed: 5}
- {name: all-greatest-500, generator: extremes, size: 500, seed: 9}
