// The shader files below one folder, and the files that each depends on.

import path from "node:path";
import { guarded, kept, tooDeep, wasm } from "../instance.js";
import type { Diagnostic, Options } from "../types.js";
import { located, portable, systemAt } from "./system.js";

export interface Imported {
  /** The JavaScript module, unless there are errors. */
  code: string | null;
  diagnostics: Diagnostic[];
  /** Why the shader could not be read, or its declarations written. */
  failure: string | null;
  /** All that was read or looked for. */
  files: string[];
}

export class Shaders {
  readonly #root: string;
  readonly #declares: boolean;
  readonly #project: () => wasm.Project;
  readonly #dependencies = new Map<string, string[]>();

  constructor(root: string, options: Options, declares: boolean) {
    this.#root = root;
    this.#declares = declares;
    this.#project = kept(() => new wasm.Project(systemAt(root), JSON.stringify(options)));
    guarded(this.#project);
  }

  /** Names are relative, so that a built app says nothing of the machine that built it. */
  #named(file: string): string {
    return portable(path.relative(this.#root, file));
  }

  /** The path of a file that the compiler names. */
  locate(name: string): string {
    return located(this.#root, name);
  }

  /** Compiles a shader, and brings its declarations up to date. */
  import(file: string, isHot = false): Imported {
    const name = this.#named(file);
    let imported: Imported;
    try {
      imported = JSON.parse(guarded(() => this.#project().import(name, isHot, this.#declares)));
    } catch (error) {
      imported = { code: null, diagnostics: [tooDeep(error, name, "")], failure: null, files: [name] };
    }
    imported.files = imported.files.map((read) => this.locate(read));
    this.#dependencies.set(this.locate(name), imported.files);
    return imported;
  }

  /** Whether a text is marked as shader code. */
  isShader(text: string): boolean {
    // This spares most of an app's files the copy into the compiler.
    return text.includes("use typeshade") && guarded(() => wasm.isShader(text));
  }

  /** All that are on the disk. */
  all(): string[] {
    return guarded(() => this.#project().shaders()).map((name) => this.locate(name));
  }

  /** Those that have been compiled, and that a change to a file may change. */
  dependingOn(file: string): string[] {
    const changed = path.resolve(file);
    return [...this.#dependencies].filter(([, files]) => files.includes(changed)).map(([shader]) => shader);
  }

  /** Removes the declarations of one that is gone. */
  forget(file: string): void {
    if (this.#declares) guarded(() => this.#project().forget(this.#named(file)));
  }
}
