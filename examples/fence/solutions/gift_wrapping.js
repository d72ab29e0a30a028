// Gift wrapping: from the leftmost tree, always walk to the tree that has all others on its left.
// Coordinates are kept in thousandths, so that the turns are decided exactly.
// Time O(n^2), space O(n).

const [n, ...values] = require("fs").readFileSync(0, "utf8").trim().split(/\s+/).map(Number);
const trees = Array.from({ length: n }, (_, i) => ({
  x: Math.round(values[2 * i] * 1000),
  y: Math.round(values[2 * i + 1] * 1000),
}));

const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
const turn = (a, b, c) => (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);

const start = trees.reduce((a, b) => ((a.x - b.x || a.y - b.y) < 0 ? a : b));
let length = 0;
let here = start;
do {
  let next = here;
  for (const tree of trees) {
    const side = turn(here, next, tree);
    if (side < 0 || (side === 0 && distance(here, tree) > distance(here, next))) next = tree;
  }
  length += distance(here, next);
  here = next;
} while (here !== start);

console.log(length / 1000);
