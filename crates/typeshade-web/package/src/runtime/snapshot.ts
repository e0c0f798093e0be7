// Copies of values whose type in the shader is not known yet.

type Fields = Record<string, unknown>;

/** The names of an object's own properties, and of the getters of its classes. */
function fieldsOf(object: object): string[] {
  const names = Object.keys(object);
  for (let above = Object.getPrototypeOf(object); above && Object.getPrototypeOf(above); above = Object.getPrototypeOf(above)) {
    for (const [name, { get }] of Object.entries<{ get?: unknown }>(Object.getOwnPropertyDescriptors(above))) if (get) names.push(name);
  }
  return names;
}

/** A getter that throws may be one that no shader reads. If one does, the call says that it is missing. */
function fieldOf(object: object, name: string): unknown {
  try {
    return (object as Fields)[name];
  } catch {
    return undefined;
  }
}

function copyWith(data: unknown, leaf: (value: unknown) => unknown): unknown {
  const copies = new Map<object, unknown>();
  const openClasses = new Set<unknown>();

  function copy(value: unknown): unknown {
    if (typeof value !== "object" || value === null || ArrayBuffer.isView(value)) return leaf(value);
    if (copies.has(value)) return copies.get(value);
    if (Array.isArray(value)) {
      const items: unknown[] = [];
      copies.set(value, items);
      for (const item of value) items.push(copy(item));
      return items;
    }
    // No struct holds itself, and a getter such as `normalized` would give new instances without end.
    const prototype = Object.getPrototypeOf(value);
    if (openClasses.has(prototype)) return undefined;
    if (prototype && Object.getPrototypeOf(prototype)) openClasses.add(prototype);
    const fields: Fields = {};
    copies.set(value, fields);
    for (const name of fieldsOf(value)) {
      const field = copy(fieldOf(value, name));
      if (name === "__proto__") Object.defineProperty(fields, name, { value: field, enumerable: true });
      else fields[name] = field;
    }
    openClasses.delete(prototype);
    return fields;
  }
  return copy(data);
}

/** A view takes only its own part of its buffer along. */
function copyOfView(view: ArrayBufferView): ArrayBufferView {
  const { buffer } = new Uint8Array(view.buffer, view.byteOffset, view.byteLength).slice();
  // Unlike its constructor, its tag names a built-in class even if it is a `Buffer` of Node's.
  return Reflect.construct(Reflect.get(globalThis, Reflect.get(view, Symbol.toStringTag)), [buffer]);
}

/** A deep copy, which the application cannot change while it waits for its turn. */
export function snapshot(data: unknown): unknown {
  return copyWith(data, (value) => (ArrayBuffer.isView(value) ? copyOfView(value) : value));
}

/** A value of the same shape, with zeros for its numbers and `false` for its booleans. */
export function zerosLike(data: unknown): unknown {
  return copyWith(data, (value) => {
    if (ArrayBuffer.isView(value)) return Array.from(value as Uint8Array, () => 0);
    return typeof value === "number" ? 0 : typeof value === "boolean" ? false : undefined;
  });
}
