// Starts `typeshade lsp`, and gives shader files a language of their own.

import { commands, type ExtensionContext, languages, Range, type TextDocument, window, workspace } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";
import { renameGuard } from "./rename-guard";

const LANGUAGE = "typeshade";
const COMMENTS = /\/\/.*|\/\*[^]*?\*\//g;
const DIRECTIVE = /^\s*(["'])use typeshade\1/;
/** The directive is looked for in so many lines, which leaves room for a licence above it. */
const HEAD_LINES = 100;

let client: LanguageClient | undefined;

/** TypeScript checks only the documents of its own language. */
async function claim(document: TextDocument): Promise<void> {
  const head = (): string => document.getText(new Range(0, 0, HEAD_LINES, 0)).replace(COMMENTS, "");
  if (document.languageId === "typescript" && DIRECTIVE.test(head())) {
    await languages.setTextDocumentLanguage(document, LANGUAGE);
  } else if (document.languageId === LANGUAGE && client === undefined) {
    await start();
  }
}

/** The plain files whose text the server has, since a shader may import their constants and types. */
const shared = new Set<TextDocument>();

/** Only their text goes to the server. Requests about them stay TypeScript's. */
async function share(document: TextDocument): Promise<void> {
  if (document.languageId !== "typescript" || !client?.isRunning()) return;
  const convert = client.code2ProtocolConverter;
  if (shared.has(document)) {
    await client.sendNotification("textDocument/didChange", convert.asChangeTextDocumentParams(document));
  } else {
    shared.add(document);
    await client.sendNotification("textDocument/didOpen", convert.asOpenTextDocumentParams(document));
  }
}

async function withdraw(document: TextDocument): Promise<void> {
  if (!shared.delete(document) || !client?.isRunning()) return;
  await client.sendNotification("textDocument/didClose", client.code2ProtocolConverter.asCloseTextDocumentParams(document));
}

async function start(): Promise<void> {
  const settings = workspace.getConfiguration(LANGUAGE);
  const command = settings.get("path", "typeshade");
  const args = ["lsp", ...settings.get<string[]>("arguments", [])];
  const documentSelector = ["file", "untitled"].map((scheme) => ({ scheme, language: LANGUAGE }));
  client = new LanguageClient(LANGUAGE, "TypeShade", { command, args }, { documentSelector });
  try {
    await client.start();
    shared.clear();
    await Promise.all(workspace.textDocuments.filter((document) => document.isDirty).map(share));
  } catch {
    await window.showErrorMessage(`Cannot start \`${command}\`. Install it, or set \`typeshade.path\`.`);
  }
}

export async function deactivate(): Promise<void> {
  if (client?.isRunning()) await client.stop();
  client = undefined;
}

async function restart(): Promise<void> {
  await deactivate();
  await start();
}

async function atCursor(command: string): Promise<void> {
  const editor = window.activeTextEditor;
  if (editor?.document.languageId !== LANGUAGE || !client?.isRunning()) return;
  const cursor = client.code2ProtocolConverter.asTextDocumentPositionParams(editor.document, editor.selection.active);
  await commands.executeCommand(command, cursor);
}

export function activate(context: ExtensionContext): void {
  context.subscriptions.push(
    workspace.onDidOpenTextDocument(claim),
    workspace.onDidSaveTextDocument((document) => withdraw(document).then(() => claim(document))),
    workspace.onDidChangeTextDocument(({ document }) => (document.isDirty ? share : withdraw)(document)),
    workspace.onDidCloseTextDocument(withdraw),
    workspace.onDidChangeConfiguration((change) => change.affectsConfiguration(LANGUAGE) && client && restart()),
    languages.registerRenameProvider(["typescript", "typescriptreact", "javascript", "javascriptreact"], renameGuard(LANGUAGE)),
    commands.registerCommand("typeshade.restart", restart),
    ...["run", "showWgsl", "showGlsl"].map((name) =>
      commands.registerCommand(`typeshade.atCursor.${name}`, () => atCursor(`typeshade.${name}`)),
    ),
  );
  for (const document of workspace.textDocuments) void claim(document);
}
