# A row holds n coins. Two players take turns, each taking the coin at either end, and both play
# to collect as much as they can. Print the first player's total.
name: Coins in a Line, with Subtasks
limits:
  time: 1
input:
  - n: int 1..50000
  - coins: int[n] 1..10^5
# Each group collects every case that meets its conditions, so no case is written twice.
groups:
  small: {points: 20, require: [n <= 16]}
  medium: {points: 30, require: [n <= 500], needs: [small]}
  large: {points: 50, needs: [medium]}
