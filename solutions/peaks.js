// Merging peaks, an idea credited to Tomasz Idziaszek. Neighbours with x <= y >= z act as one
// coin worth x - y + z. What remains falls and then rises, so the larger end is the best move.
// Time O(n), space O(n).

const [n, ...values] = require("fs").readFileSync(0, "utf8").trim().split(/\s+/).map(Number);
const coins = values.slice(0, n);

const row = [];
for (const coin of coins) {
  row.push(coin);
  while (row.length >= 3) {
    const [x, y, z] = row.slice(-3);
    if (x > y || z > y) break;
    row.splice(-3, 3, x - y + z);
  }
}

let lead = 0;
for (let left = 0, right = row.length - 1, sign = 1; left <= right; sign = -sign) {
  lead += sign * (row[left] >= row[right] ? row[left++] : row[right--]);
}

const sum = coins.reduce((total, coin) => total + coin, 0);
console.log(String((sum + lead) / 2));
