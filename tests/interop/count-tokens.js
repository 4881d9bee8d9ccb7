// Prints how many o200k tokens a text costs.
// Usage: node count-tokens.js TEXT
import { getEncoding } from "js-tiktoken";

console.log(String(getEncoding("o200k_base").encode(process.argv[2]).length));
