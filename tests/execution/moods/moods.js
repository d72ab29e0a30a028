const fs = require("fs");
const depth = (n) => (n ? depth(n - 1) + 1 : 0);
const mood = fs.readFileSync(0, "utf8")[0];
if (mood === "R") throw new Error(mood);
for (const end = Date.now() + 20000; mood === "T" && Date.now() < end; );
const held = Array.from({ length: mood === "M" ? 600 : 0 }, () => Buffer.alloc(1 << 20, 1));
for (let i = 0; mood === "O" && i < 300; i++) console.log("x".repeat(100000));
console.log(mood === "A" ? depth(100000) - 99978 : held.length);
