# A row holds n coins. You and an opponent take turns, each taking the coin at either end, and you
# move first. Read n and the coins. Then, until no coin is left, print your move, L or R, on a line
# and flush it, and read the opponent's. Collect at least what you could against perfect play.
# The opponent does not always play perfectly, and you are not told how it plays.
name: Coins in a Line, Interactive
limits:
  time: 1
interactor: {program: play.py, protocol: kattis}
input:   # What the interactor reads. The solution sees only what the interactor prints.
  - n: int 1..200
  - coins: int[n] 1..10^5
  - opponent: word optimal greedy worst random
