// Does not parse: a parenthesis is missing.
console.log(22;
