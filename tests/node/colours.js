// Tokenise each text on standard input with VS Code's engine: [[line, column, text, scope]].
const fs = require("fs");
const oniguruma = require("vscode-oniguruma");
const textmate = require("vscode-textmate");

async function main() {
  await oniguruma.loadWASM(fs.readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm")).buffer);
  const path = process.argv[2];
  const registry = new textmate.Registry({
    onigLib: Promise.resolve(oniguruma),
    loadGrammar: async () => textmate.parseRawGrammar(fs.readFileSync(path, "utf8"), path),
  });
  const grammar = await registry.loadGrammar("source.levelc");
  const results = JSON.parse(fs.readFileSync(0, "utf8")).map((text) => {
    let stack = textmate.INITIAL;
    return text.split("\n").flatMap((line, number) => {
      const { tokens, ruleStack } = grammar.tokenizeLine(line, stack);
      stack = ruleStack;
      return tokens
        .map((t) => [number + 1, t.startIndex, line.slice(t.startIndex, t.endIndex).trim(), t.scopes.at(-1)])
        .filter((token) => token[2]);
    });
  });
  console.log(JSON.stringify(results));
}

main();
