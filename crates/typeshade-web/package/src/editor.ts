// `typeshade-rs/editor`: what an editor in a page asks about one shader. Offsets index the string.

import { guarded, kept, tooDeep, wasm } from "./instance.js";

export interface Span {
  start: number;
  end: number;
}

export interface Problem {
  span: Span;
  code: string;
  severity: "error" | "warning";
  message: string;
  remedy: string;
  fixes: { title: string; edits: { span: Span; text: string }[] }[];
}

/** Such as `function`, `field`, `class`, `constant` or `parameter`. */
export type Kind = string;

export interface Highlight {
  span: Span;
  kind: Kind;
  isDeclaration: boolean;
  isPredeclared: boolean;
}

export interface Hint {
  offset: number;
  kind: "type" | "parallel" | "serial";
  label: string;
  tooltip: string;
}

export interface Hover {
  span: Span;
  code: string;
  /** Paragraphs of Markdown. */
  notes: string[];
}

export interface Completions {
  /** The text that an item replaces. */
  span: Span;
  items: { label: string; kind: Kind; detail: string; documentation: string }[];
}

/** One editor serves every text, and redoes only what differs from the last. */
const open = kept(() => ({ editor: new wasm.Editor(), text: undefined as string | undefined }));

function ask(text: string, query: (editor: wasm.Editor) => string) {
  return guarded(() => {
    const file = open();
    if (file.text !== text) file.editor.setText((file.text = text));
    return JSON.parse(query(file.editor));
  });
}

/** The errors and warnings, each with its fixes. */
export function problems(text: string): Problem[] {
  try {
    return ask(text, (editor) => editor.problems());
  } catch (error) {
    const { code, severity, message, remedy } = tooDeep(error, "", "");
    return [{ span: { start: 0, end: 0 }, code, severity, message, remedy, fixes: [] }];
  }
}

/** What each name is. */
export function highlights(text: string): Highlight[] {
  return ask(text, (editor) => editor.highlights());
}

/** Inferred types, and which loops run in parallel. */
export function hints(text: string): Hint[] {
  return ask(text, (editor) => editor.hints());
}

/** For each export, samples of the inputs that it needs, in their JSON form. */
export function samples(text: string): Record<string, Record<string, unknown>> {
  return ask(text, (editor) => editor.samples());
}

export function hover(text: string, cursor: number): Hover | null {
  return ask(text, (editor) => editor.hover(cursor));
}

export function completions(text: string, cursor: number): Completions {
  return ask(text, (editor) => editor.completions(cursor));
}

/** The signatures of the call around a cursor. */
export function signatures(text: string, cursor: number): [before: string, active: string, after: string][] {
  return ask(text, (editor) => editor.signatures(cursor));
}
