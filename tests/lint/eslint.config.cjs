const markup = ["innerHTML", "outerHTML", "insertAdjacentHTML", "write", "createContextualFragment"];

module.exports = [
  require("@eslint/js").configs.recommended,
  {
    rules: {
      // tsc knows the browser's globals.
      "no-undef": "off",
      eqeqeq: "error",
      "no-eval": "error",
      "no-new-func": "error",
      "no-shadow": "error",
      "no-var": "error",
      "prefer-const": "error",
      semi: "error",
      "max-len": ["error", { code: 120 }],
      "no-restricted-properties": [
        "error",
        ...markup.map((property) => ({ property, message: "Users' text must stay text: use dom.js." })),
      ],
    },
  },
];
