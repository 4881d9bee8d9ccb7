import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target/", ".wrangler/", "edge-worker/build/"] },
  js.configs.recommended,
  { files: ["shared/**"], languageOptions: { globals: globals.browser } },
  { files: ["examples/**"], languageOptions: { globals: globals.node } },
  // A browser test also holds functions that run in the page.
  { files: ["tests/**"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
