# Four seeds in a row meet all four opponents.
- {name: short, generator: opponents, size: 9, seed: 0, count: 4}
- {name: largest, generator: opponents, size: 200, seed: 4, count: 4}
