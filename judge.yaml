# A row holds n coins. Two players take turns, each taking the coin at either end, and both play
# to collect as much as they can. Print the first player's total.
name: Coins in a Line
limits:
  time: 1          # CPU seconds per case
  memory: 256      # MiB
  output: 8        # MiB
compare: tokens
input:
  - n: int 1..500
  - coins: int[n] 1..10^5
