import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["dist", "target", "fuzz"] },
  js.configs.recommended,
  {
    files: ["static/loader.js"],
    languageOptions: {
      sourceType: "script",
      globals: { ...globals.browser, bindings: "readonly", PACKED_MODULE: "readonly", stepsizeLab: "readonly" },
    },
  },
  // These run in Node and send functions to the page.
  {
    files: ["tests/**", "bench/**"],
    languageOptions: { globals: { ...globals.node, ...globals.browser, StepsizeLab: "readonly" } },
  },
];
