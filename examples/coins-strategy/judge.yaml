# A row holds n coins. Two players take turns, each taking the coin at either end, and both play
# to collect as much as they can. Print the first player's total. Then print the n moves of such
# a game as one word, L for the left end and R for the right. Any game will do in which every
# move, of both players, is optimal.
name: Coins in a Line, the Winning Strategy
limits:
  time: 1
checker: check.cpp
input:
  - n: int 1..500
  - coins: int[n] 1..10^5
