// Recurses far deeper than Node's default stack allows.
const depth = (n) => (n ? depth(n - 1) + 1 : 0);
console.log(depth(300000) - 299978);
