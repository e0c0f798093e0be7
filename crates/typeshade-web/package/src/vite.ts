// `typeshade-rs/vite`: importing a `.shade.ts` file gives a function for each of its exports.

import { existsSync } from "node:fs";
import path from "node:path";
import { type Logger, normalizePath, type Plugin, type ResolveFn, type Rollup, type ViteDevServer } from "vite";
import type { Shaders } from "./node/shaders.js";
import type { Diagnostic, Options } from "./types.js";

export interface PluginOptions extends Options {
  /** Whether `NAME.shade.d.ts` is written beside each shader, for `tsc`. The default is `true`. */
  declarations?: boolean;
}

const SHADER = /\.shade\.ts$/;
const SCRIPT = /\.[cm]?[jt]sx?(\?v=\w+)?$/;

/** The diagnostics as one of Vite's, at the first of them. */
function asLog(shaders: Shaders, first: Diagnostic, others: Diagnostic[] = []): Rollup.RollupLog {
  const file = normalizePath(shaders.locate(first.file));
  const excerpt = first.rendered.slice(first.rendered.indexOf("\n") + 1);
  return {
    message: `${first.code}: ${first.message}`,
    id: file,
    loc: { file, line: first.line, column: first.column },
    frame: [excerpt, ...others.map((other) => other.rendered)].join("\n\n"),
    // The plugin's own stack would tell the author nothing.
    stack: "",
  };
}

export default function typeshade({ declarations = true, ...options }: PluginOptions = {}): Plugin {
  let shaders: Shaders;
  let logger: Logger;
  let resolveUnbundled: ResolveFn;
  let server: ViteDevServer | undefined;

  /** Errors wait until the shader is imported. */
  const declare = (file: string) => {
    const { code, failure } = shaders.import(file);
    if (code !== null && failure !== null) logger.warnOnce(failure);
  };

  return {
    name: "typeshade",
    enforce: "pre",

    config: () => ({
      // Bundling the package ahead would part it from its WebAssembly files.
      optimizeDeps: { exclude: ["typeshade-rs"] },
      // A build gives each worker plugins of its own.
      worker: { plugins: () => [typeshade({ ...options, declarations: false })] },
    }),

    async configResolved(config) {
      // The compiler loads with a top-level `await`, which a configuration in CommonJS cannot require.
      const compiler = await import("./node/shaders.js");
      shaders = new compiler.Shaders(config.root, options, declarations);
      logger = config.logger;
      resolveUnbundled = config.createResolver();
    },

    configureServer(started) {
      server = started;
    },

    buildStart() {
      try {
        if (declarations) shaders.all().forEach(declare);
      } catch (error) {
        logger.warnOnce(`cannot write the types of every shader: ${String(error)}`);
      }
    },

    // The dev server would parse a shader as the host's TypeScript, to find its packages or to bundle it with one.
    resolveId(source, importer, resolving) {
      if (!/\.shade(\.[jt]s)?$/.test(source)) return null;
      if ("scan" in resolving && resolving.scan === true) return `\0${source}`;
      return server && /^[\w@]/.test(source) ? resolveUnbundled(source, importer) : null;
    },

    load(versioned) {
      const id = versioned.replace(/\?v=\w+$/, "");
      if (!SHADER.test(id) || id.startsWith("\0")) return null;
      const { code, diagnostics, failure, files } = shaders.import(id, server !== undefined);
      for (const file of files.filter((read) => existsSync(read))) {
        if (server) server.watcher.add(file);
        else this.addWatchFile(file);
      }
      const [error, ...others] = diagnostics.filter(({ severity }) => severity === "error");
      if (error) this.error(asLog(shaders, error, others));
      if (code === null) return this.error(failure ?? `cannot compile ${id}`);
      for (const warning of diagnostics) this.warn(asLog(shaders, warning));
      if (failure !== null) logger.warnOnce(failure);
      return { code, map: { mappings: "" } };
    },

    transform(code, id) {
      if (!SCRIPT.test(id) || !shaders.isShader(code)) return;
      const name = path.basename(id.replace(/\?.*/, ""));
      const wanted = name.replace(/(\.shade)?\.\w+$/, ".shade.ts");
      this.error({ message: `\`${name}\` starts with "use typeshade", but would run as JavaScript; rename it to \`${wanted}\``, id, stack: "" });
    },

    watchChange(file, { event }) {
      if (!declarations) return;
      if (SHADER.test(file) && event === "delete") shaders.forget(file);
      else if (SHADER.test(file)) declare(file);
      shaders.dependingOn(file).forEach(declare);
    },

    hotUpdate({ file, modules }) {
      const { moduleGraph } = this.environment;
      const importers = shaders.dependingOn(file).map((shader) => moduleGraph.getModulesByFile(normalizePath(shader)));
      const affected = importers.flatMap((found) => [...(found ?? [])]);
      // One that has never compiled has kept the page from starting, and Vite would pass it over.
      if (affected.some((module) => module.isSelfAccepting === undefined)) {
        for (const module of affected) moduleGraph.invalidateModule(module);
        this.environment.hot.send({ type: "full-reload" });
      }
      return affected.length > 0 ? [...new Set([...modules, ...affected])] : undefined;
    },
  };
}
