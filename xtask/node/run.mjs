// Runs TypeShade programs as plain TypeScript: one JSON request a line in, one answer a line out.
// The only changes are the two traps: an index out of range, and a push past a capacity.
// An answer also says whether any operator gave a number that an f32 would round.
import readline from 'node:readline';
import vm from 'node:vm';
import ts from 'typescript';

/** @typedef {{ source: string, entry: string, input: Record<string, any>, lists: string[], unchecked?: boolean }} Request */

const PATIENCE_MS = 10_000;
const LARGEST_EXACT = 2 ** 24;

class Trap extends Error {}

/** @param {unknown[]} array @param {string | symbol} index */
function check(array, index) {
  if (!(index in array)) throw new Trap(`index ${String(index)} is out of range`);
}

/** @type {ProxyHandler<unknown[]>} */
const CHECKED = {
  get: (array, index) => (check(array, index), Reflect.get(array, index)),
  set: (array, index, value) => (check(array, index), Reflect.set(array, index, value)),
};

/** What TypeShade predeclares, as far as generated programs use it. */
const PREDECLARED = {
  i32: (/** @type {number} */ x) => x | 0,
  f32: Math.fround,
  abs: Math.abs,
  min: Math.min,
  max: Math.max,
  round: Math.round,
  atan: Math.atan2,
  checked: (/** @type {unknown[]} */ array) => new Proxy(array, CHECKED),
};

/** Turns `array[index]` into `checked(array)[index]`. @type {ts.TransformerFactory<ts.SourceFile>} */
const checkIndices = (context) => (file) => {
  const { factory } = context;
  /** @param {ts.Node} outer @returns {ts.Node} */
  const visit = (outer) => {
    const node = ts.visitEachChild(outer, visit, context);
    if (!ts.isElementAccessExpression(node)) return node;
    const array = factory.createCallExpression(factory.createIdentifier('checked'), [], [node.expression]);
    return factory.updateElementAccessExpression(node, array, node.argumentExpression);
  };
  return ts.visitEachChild(file, visit, context);
};

/** Turns `a + b` into `watched(a + b)`. @type {ts.TransformerFactory<ts.SourceFile>} */
const watchOperators = (context) => (file) => {
  const { factory } = context;
  /** @param {ts.Node} outer @returns {ts.Node} */
  const visit = (outer) => {
    const node = ts.visitEachChild(outer, visit, context);
    if (!ts.isBinaryExpression(outer) || isRoundedQuotient(outer)) return node;
    return factory.createCallExpression(factory.createIdentifier('watched'), [], [/** @type {ts.Expression} */ (node)]);
  };
  return ts.visitEachChild(file, visit, context);
};

/** Whether it is like the quotient in `Math.floor(a / 3)`, whose last bits do not count. @param {ts.BinaryExpression} node */
function isRoundedQuotient({ operatorToken, parent }) {
  if (operatorToken.kind !== ts.SyntaxKind.SlashToken || !parent || !ts.isCallExpression(parent)) return false;
  return /^Math\.(floor|ceil|trunc)$/.test(parent.expression.getText());
}

/** An empty list with room for so many elements. @param {number} capacity */
function list(capacity) {
  /** @type {unknown[]} */
  const elements = [];
  const push = (/** @type {unknown} */ element) => {
    if (elements.length === capacity) throw new Trap('the list is full');
    elements[elements.length] = element;
  };
  return Object.defineProperty(elements, 'push', { value: push });
}

/** @param {Request} request */
function run({ source, entry, input, lists, unchecked }) {
  const compilerOptions = { target: ts.ScriptTarget.ES2022, module: ts.ModuleKind.CommonJS, useDefineForClassFields: false };
  const before = unchecked ? [] : [watchOperators, checkIndices];
  const { outputText } = ts.transpileModule(source, { compilerOptions, transformers: { before } });
  for (const name of lists) input[name] = list(input[name].length);
  /** @type {unknown[]} */
  const events = [];
  const log = (/** @type {unknown[]} */ ...args) => events.push(JSON.parse(JSON.stringify(args)));
  let inexact = false;
  const watched = (/** @type {unknown} */ value) => {
    inexact ||= typeof value === 'number' && (Math.fround(value) !== value || Math.abs(value) > LARGEST_EXACT);
    return value;
  };
  const scope = { ...PREDECLARED, watched, exports: {}, console: { log }, inputs: Object.values(input) };
  try {
    const result = vm.runInNewContext(`${outputText}\nexports.${entry}(...inputs)`, scope, { timeout: PATIENCE_MS });
    return { result, outputs: input, events, inexact };
  } catch (error) {
    if (error instanceof Trap) return { trap: error.message, events, inexact };
    throw error;
  }
}

/** JSON has neither typed arrays nor infinities. @param {string} _key @param {any} value */
function asHostsSee(_key, value) {
  if (ArrayBuffer.isView(value)) return Array.from(/** @type {any} */ (value));
  return typeof value === 'number' && !Number.isFinite(value) ? String(value) : value;
}

for await (const line of readline.createInterface({ input: process.stdin })) {
  try {
    console.log(JSON.stringify(run(JSON.parse(line)), asHostsSee));
  } catch (error) {
    console.log(JSON.stringify({ error: String(error) }));
  }
}
