// A checker by the testlib protocol: `check INPUT OUTPUT ANSWER`, with the verdict in the exit code
// and the message on stderr. It works out the value of every position, so it needs no answer.

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <string>
#include <vector>

enum Verdict { ACCEPTED = 0, WRONG_ANSWER = 1, WRONG_FORMAT = 2, CHECKER_FAILED = 3 };

template <typename... Parts>
[[noreturn]] void finish(Verdict verdict, const Parts&... message) {
    (std::cerr << ... << message) << '\n';
    std::exit(verdict);
}

int main(int argc, char** argv) {
    if (argc < 4) finish(CHECKER_FAILED, "usage: check INPUT OUTPUT ANSWER");
    std::ifstream input(argv[1]), output(argv[2]);

    int n = 0;
    input >> n;
    std::vector<long long> coins(n);
    long long sum = 0;
    for (long long& coin : coins) {
        input >> coin;
        sum += coin;
    }
    if (!input) finish(CHECKER_FAILED, "cannot read the input");

    // lead[i][j] is by how much the player to move wins on coins i..j-1.
    std::vector<std::vector<long long>> lead(n + 1, std::vector<long long>(n + 1));
    for (int i = n - 1; i >= 0; i--) {
        for (int j = i + 1; j <= n; j++) {
            lead[i][j] = std::max(coins[i] - lead[i + 1][j], coins[j - 1] - lead[i][j - 1]);
        }
    }

    std::string total, moves, extra;
    if (!(output >> total >> moves)) finish(WRONG_FORMAT, "expected a total and the moves");
    if (output >> extra) finish(WRONG_FORMAT, "there is more output after the moves");
    if (int(moves.size()) != n || moves.find_first_not_of("LR") != std::string::npos) {
        finish(WRONG_FORMAT, "the moves must be ", n, " letters, each L or R");
    }
    std::string best = std::to_string((sum + lead[0][n]) / 2);
    if (total != best) finish(WRONG_ANSWER, "the total is ", best, ", not ", total.substr(0, 20));

    for (int turn = 0, i = 0, j = n; turn < n; turn++) {
        long long possible = lead[i][j];
        long long coin = moves[turn] == 'L' ? coins[i++] : coins[--j];
        long long loss = (possible - (coin - lead[i][j])) / 2;
        if (loss > 0) {
            finish(WRONG_ANSWER, "move ", turn + 1, " (", moves[turn], ") costs its player ", loss);
        }
    }
    finish(ACCEPTED, "all ", n, " moves are optimal");
}
