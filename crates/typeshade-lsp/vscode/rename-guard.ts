// TypeScript reads shaders from the disk, so its rename would edit an unsaved one at the wrong places.

import { commands, type RenameProvider, type TextDocument, window, workspace, WorkspaceEdit } from "vscode";

/** A provider for TypeScript's files. While a shader is unsaved, it asks the next provider, and refuses edits to that shader. */
export function renameGuard(language: string): RenameProvider {
  let isAsking = false;
  const unsaved = (): TextDocument[] =>
    isAsking ? [] : workspace.textDocuments.filter((document) => document.languageId === language && document.isDirty);
  return {
    prepareRename: (document, position) => (unsaved().length > 0 ? document.getWordRangeAtPosition(position) : undefined),
    async provideRenameEdits(document, position, name) {
      const shaders = unsaved();
      if (shaders.length === 0) return undefined;
      isAsking = true;
      try {
        const edit = await commands.executeCommand<WorkspaceEdit | undefined>("vscode.executeDocumentRenameProvider", document.uri, position, name);
        const reached = shaders.find((shader) => edit?.has(shader.uri));
        if (reached === undefined) return edit;
        void window.showErrorMessage(`Save \`${workspace.asRelativePath(reached.uri)}\` first, as TypeScript renames in the saved text.`);
        return new WorkspaceEdit();
      } finally {
        isAsking = false;
      }
    },
  };
}
