// The page's CodeMirror views, and their look.

import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { javascriptLanguage } from "@codemirror/lang-javascript";
import { bracketMatching, HighlightStyle, indentOnInput, syntaxHighlighting } from "@codemirror/language";
import { searchKeymap } from "@codemirror/search";
import { EditorState, type Extension } from "@codemirror/state";
import { drawSelection, EditorView, highlightActiveLine, keymap, lineNumbers, tooltips } from "@codemirror/view";
import { tags } from "@lezer/highlight";

const colours = HighlightStyle.define([
  { tag: [tags.keyword, tags.self, tags.meta], color: "var(--keyword)" },
  { tag: [tags.typeName, tags.className], color: "var(--type)" },
  { tag: [tags.function(tags.variableName), tags.function(tags.propertyName)], color: "var(--function)" },
  { tag: [tags.number, tags.bool], color: "var(--accent)" },
  { tag: tags.string, color: "var(--string)" },
  { tag: tags.comment, color: "var(--faint)" },
]);

const theme = EditorView.theme(
  {
    "&": { height: "100%" },
    "&.cm-focused": { outline: "none" },
    ".cm-scroller": { font: "var(--code)" },
    ".cm-content": { padding: "8px 0" },
    ".cm-gutters": { border: "none", padding: "0 6px", background: "var(--pane)", color: "#5f6b82" },
    ".cm-activeLine": { background: "#ffffff08" },
    "&.cm-focused > .cm-scroller > .cm-selectionLayer .cm-selectionBackground": { background: "#2f4468" },
    ".cm-tooltip": { maxWidth: "min(560px, 92vw)", border: "1px solid var(--line)", borderRadius: "6px", background: "var(--raised)" },
    ".cm-tooltip-autocomplete > ul > li[aria-selected]": { background: "#2f4468" },
    ".cm-completionDetail": { color: "var(--faint)", fontStyle: "normal" },
    ".cm-diagnostic": { whiteSpace: "pre-wrap" },
    ".note": { padding: "6px 10px", whiteSpace: "pre-wrap" },
    ".note code": { font: "var(--code)" },
    ".note p": { margin: "6px 0 0", color: "var(--faint)" },
    ".note b": { color: "var(--accent)" },
    ".hint": { padding: "0 2px", borderRadius: "3px", background: "var(--raised)", color: "var(--faint)", fontSize: "90%" },
    ".hint.parallel, .hint.serial": { marginLeft: "1ch" },
    ".hint.parallel": { color: "var(--string)" },
    ".name-type, .name-type *": { color: "var(--type)" },
    ".name-function, .name-function *": { color: "var(--function)" },
    ".name-constant, .name-constant *": { color: "var(--accent)" },
  },
  { dark: true },
);

function look(label: string): Extension {
  const named = EditorView.contentAttributes.of({ "aria-label": label });
  return [theme, lineNumbers(), syntaxHighlighting(colours), named, tooltips({ position: "fixed" })];
}

export function setText(view: EditorView, insert: string): void {
  view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert } });
}

export function editor(parent: HTMLElement, label: string, language: Extension, onEdit: () => void): EditorView {
  const extensions = [
    look(label),
    language,
    EditorView.lineWrapping,
    [history(), drawSelection(), highlightActiveLine(), indentOnInput(), bracketMatching(), closeBrackets()],
    keymap.of([...closeBracketsKeymap, ...defaultKeymap, ...searchKeymap, ...historyKeymap, indentWithTab]),
    EditorView.updateListener.of((update) => update.docChanged && onEdit()),
  ];
  return new EditorView({ parent, extensions });
}

/** Shows shader text, whose comments, numbers and calls look as they do in JavaScript. */
export function viewer(parent: HTMLElement, label: string): EditorView {
  return new EditorView({ parent, extensions: [look(label), javascriptLanguage, EditorState.readOnly.of(true)] });
}
