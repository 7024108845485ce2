const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = () => {
  const command = vscode.workspace.getConfiguration("smemlint").get("path");
  const fileEvents = vscode.workspace.createFileSystemWatcher("**/{.smemlint.yaml,compile_commands.json}");
  client = new LanguageClient(
    "smemlint",
    { command, args: ["--lsp"] },
    { documentSelector: ["file", "untitled"].map((scheme) => ({ scheme, language: "cuda-cpp" })), synchronize: { fileEvents } },
  );
  return client.start();
};

exports.deactivate = () => client?.stop();
