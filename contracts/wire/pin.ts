import type { Json } from '../rules/json';

/** What a tool's schema made of a call's arguments, kept so that all of the tool's functions get the same values. */
export interface Pin {
  /** The tool's version, and a fingerprint of that schema. */
  schema: string;
  /** How the parsed arguments differ from those that were written. */
  edits?: PinEdit[];
}

/** `absent` removes what is at `path`. An `opaque` value, such as an instance of a class, has to be parsed again. */
export type PinEdit = { path: string[] } & ({ value: PinnedValue } | { absent: true } | { opaque: true });

/** A JSON scalar is itself. Anything else is a kind, such as `date`, and its contents. */
export type PinnedValue = string | number | boolean | null | [kind: string, contents: Json];
