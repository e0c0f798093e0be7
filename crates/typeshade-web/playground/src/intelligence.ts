// The compiler's answers, as extensions of CodeMirror.

import { autocompletion } from "@codemirror/autocomplete";
import { typescriptLanguage } from "@codemirror/lang-javascript";
import { type Diagnostic, linter } from "@codemirror/lint";
import { type Extension, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, hoverTooltip, showTooltip, type Tooltip, WidgetType } from "@codemirror/view";
import type { Remote } from "comlink";
import type { Hint, Problem } from "typeshade-rs/editor";
import type { Language } from "./compiler.worker.ts";
import { withText } from "./view.ts";

type Server = Remote<Language>;

const PAUSE_MILLISECONDS = 200;
const MOST_SIGNATURES = 4;

/** CodeMirror's icon, and our colour, for each kind of name that is no plain variable. */
const LOOKS: Record<string, string> = {
  function: "function",
  method: "function",
  constructor: "function",
  class: "type",
  interface: "type",
  type: "type",
  typeParameter: "type",
  enum: "type",
  namespace: "type",
  enumMember: "constant",
  field: "property",
  keyword: "keyword",
  decorator: "keyword",
};

function note(...parts: (Node | string)[]): HTMLElement {
  const box = withText("div", "", "note");
  box.append(...parts);
  return box;
}

/** Of Markdown, the notes use little but code spans. */
function paragraph(markdown: string): HTMLElement {
  const made = withText("p", "");
  made.append(...markdown.split("`").map((part, at) => (at % 2 ? withText("code", part) : part)));
  return made;
}

function diagnostics(server: Server): Extension {
  const source = async ({ state }: EditorView) => {
    const convert = ({ span, code, severity, message, remedy, fixes }: Problem): Diagnostic => ({
      from: span.start,
      to: span.end,
      severity,
      source: code,
      message: `${message}\n${remedy}`,
      actions: fixes.map(({ title, edits }) => ({
        name: title,
        apply(view) {
          const changes = edits.map((edit) => ({ from: edit.span.start, to: edit.span.end, insert: edit.text }));
          if (view.state.doc === state.doc) view.dispatch({ changes });
        },
      })),
    });
    return (await server.problems(state.doc.toString())).map(convert);
  };
  return linter(source, { delay: PAUSE_MILLISECONDS });
}

function hovers(server: Server): Extension {
  return hoverTooltip(async ({ state }, cursor) => {
    const found = await server.hover(state.doc.toString(), cursor);
    if (!found) return null;
    const dom = note(withText("code", found.code), ...found.notes.map(paragraph));
    return { pos: found.span.start, end: found.span.end, create: () => ({ dom }) };
  });
}

function completions(server: Server): Extension {
  return autocompletion({
    override: [
      async (context) => {
        if (!context.explicit && !context.matchBefore(/[\p{L}\p{N}_$.@"]$/u)) return null;
        const { span, items } = await server.completions(context.state.doc.toString(), context.pos);
        const options = items.map(({ label, kind, detail, documentation }) => ({
          label,
          detail,
          type: LOOKS[kind] ?? "variable",
          info: documentation ? () => paragraph(documentation) : undefined,
        }));
        return { from: span.start, options, validFor: /^[\p{L}\p{N}_$]*$/u };
      },
    ],
  });
}

class HintWidget extends WidgetType {
  constructor(readonly hint: Hint) {
    super();
  }

  override eq({ hint }: HintWidget): boolean {
    return hint.label === this.hint.label && hint.tooltip === this.hint.tooltip;
  }

  toDOM(): HTMLElement {
    return Object.assign(withText("span", this.hint.label, `hint ${this.hint.kind}`), { title: this.hint.tooltip });
  }
}

/** Colours by meaning, and hints. They move with the text until the next answer. */
function annotations(server: Server): Extension {
  const replace = StateEffect.define<DecorationSet>();
  const field = StateField.define({
    create: () => Decoration.none,
    update: (old, change) => change.effects.find((effect) => effect.is(replace))?.value ?? old.map(change.changes),
    provide: (self) => EditorView.decorations.from(self),
  });
  const refresh = async (view: EditorView) => {
    const { doc } = view.state;
    const [names, hints] = await Promise.all([server.highlights(doc.toString()), server.hints(doc.toString())]);
    if (view.state.doc !== doc) return;
    const marks = names
      .filter(({ kind, span }) => kind in LOOKS && span.start < span.end)
      .map(({ kind, span }) => Decoration.mark({ class: `name-${LOOKS[kind]}` }).range(span.start, span.end));
    const widgets = hints.map((hint) => Decoration.widget({ widget: new HintWidget(hint), side: 1 }).range(hint.offset));
    view.dispatch({ effects: replace.of(Decoration.set([...marks, ...widgets], true)) });
  };
  let pause: ReturnType<typeof setTimeout> | undefined;
  const listener = EditorView.updateListener.of(({ docChanged, view }) => {
    if (!docChanged) return;
    clearTimeout(pause);
    pause = setTimeout(refresh, PAUSE_MILLISECONDS, view);
  });
  return [field, listener];
}

/** Shown while arguments are typed, until the cursor is moved in another way. */
function signatures(server: Server): Extension {
  const show = StateEffect.define<Tooltip | null>();
  const field = StateField.define<Tooltip | null>({
    create: () => null,
    update(old, change) {
      const effect = change.effects.find((it) => it.is(show));
      if (effect) return effect.value;
      if (change.isUserEvent("input.type")) return old && { ...old, pos: change.changes.mapPos(old.pos) };
      return change.selection || change.docChanged ? null : old;
    },
    provide: (self) => showTooltip.from(self),
  });
  const refresh = async (view: EditorView) => {
    const { doc, selection } = view.state;
    const pos = selection.main.head;
    const found = await server.signatures(doc.toString(), pos);
    if (view.state.doc !== doc) return;
    const lines = found.slice(0, MOST_SIGNATURES).map(([before, active, after]) => {
      const line = withText("code", before);
      line.append(withText("b", active), `${after}\n`);
      return line;
    });
    const dom = note(...lines);
    view.dispatch({ effects: show.of(lines.length > 0 ? { pos, above: true, create: () => ({ dom }) } : null) });
  };
  const listener = EditorView.updateListener.of(({ transactions, view }) => {
    if (transactions.some((change) => change.isUserEvent("input.type"))) void refresh(view);
  });
  return [field, listener];
}

export function typeshade(server: Server): Extension {
  return [typescriptLanguage, [diagnostics, hovers, completions, annotations, signatures].map((make) => make(server))];
}
