// What the page holds, and a link that holds the same.

export interface State {
  source: string;
  /** JSON text, with the `inputs` of the run and how it is run. */
  settings: string;
  entry: string;
}

/** A link is untrusted, and may unpack to any size. */
const MOST_CHARACTERS = 4 << 20;

/** The part of a link after `#`, which no server sees. */
export async function toFragment(state: State): Promise<string> {
  const packed = new Blob([JSON.stringify(state)]).stream().pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(packed).arrayBuffer());
  const digits = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return digits.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/** Gives `undefined` for a damaged link. */
export async function fromFragment(fragment: string): Promise<State | undefined> {
  try {
    const bytes = Uint8Array.from(atob(fragment.replaceAll("-", "+").replaceAll("_", "/")), (digit) => digit.charCodeAt(0));
    const unpacked = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
    const reader = unpacked.pipeThrough(new TextDecoderStream()).getReader();
    let text = "";
    for (let part = await reader.read(); !part.done && text.length < MOST_CHARACTERS; part = await reader.read()) {
      text += part.value;
    }
    const { source, settings, entry } = JSON.parse(text);
    return [source, settings, entry].every((field) => typeof field === "string") ? { source, settings, entry } : undefined;
  } catch {
    return undefined;
  }
}
