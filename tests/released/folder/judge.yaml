name: Largest
limits: {time: 2s, memory: 256MB}
compare: tokens
input:
  - n: int 1..3000
  - a: int[n] 1..9
