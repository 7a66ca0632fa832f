// Starts `levelc lsp`, which does all the work.
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = async () => {
  const command = vscode.workspace.getConfiguration("levelc").get("path");
  const files = vscode.workspace.createFileSystemWatcher("**/*.{lg,lp}");
  client = new LanguageClient(
    "levelc",
    "levelc",
    { command, args: ["lsp"] },
    { documentSelector: [{ language: "levelc" }], synchronize: { fileEvents: files } },
  );
  try {
    await client.start();
  } catch {
    vscode.window.showErrorMessage(
      `Can't start "${command} lsp". Install levelc with its lsp extra, and give its place in the setting levelc.path.`,
    );
  }
};

exports.deactivate = () => (client?.isRunning() ? client.stop() : undefined);
