export type ErrorKind = "input" | "entry" | "trap" | "gpu" | "lost" | "load" | "unsupported";

export interface ErrorDetails {
  kind: ErrorKind;
  message: string;
  file?: string;
  line?: number;
  column?: number;
}

/** Why a call failed. A trap has the position of the expression at fault. */
export class ShaderError extends Error {
  declare readonly kind: ErrorKind;
  declare readonly file?: string;
  declare readonly line?: number;
  declare readonly column?: number;

  constructor({ message, ...details }: ErrorDetails) {
    super(message);
    Object.assign(this, details);
  }

  static {
    this.prototype.name = "ShaderError";
  }
}
