// Keeps 76 MiB alive and replaces it four times, which fills a heap of the whole limit.
const rows = [];
for (let round = 0; round < 4; round++)
  for (let i = 0; i < 1000; i++) rows[i] = new Array(10000).fill(round);
console.log(rows[0][0] + 19);
