// Temporal refuses a payload over 2 MiB, a request over 4 MiB and a history over 50 MiB, and a workflow cannot catch
// the refusal. These limits keep every run under all three. docs/guarantees.md explains them to users.
const KIB = 1024;
const MIB = 1024 * KIB;

export const MAX = {
  /** A task, or a message sent to a run. */
  messageBytes: MIB,
  instructionsBytes: 512 * KIB,
  contextBytes: 16 * KIB,
  /** One tool's name, description and schema. */
  toolBytes: 256 * KIB,
  catalogBytes: 8 * MIB,
  /** One model reply. */
  replyBytes: MIB,
  callsInTurn: 1000,
  /** Arguments that an approver or a repair puts in place of the model's. */
  changedArgumentsBytes: 256 * KIB,
  /** A final answer, with its validated output. */
  answerBytes: 1.5 * MIB,
  /** The conversation, stored images included, above which it is compacted. */
  conversationBytes: 16 * MIB,
  /** Records of side effects in one run, and the arguments and results kept with them. */
  effects: 20_000,
  effectDetailBytes: 4 * MIB,
  /** Calls that one ending compensates. */
  undos: 2000,
  /** Levels of nesting in arguments and results. */
  depth: 100,
  errorChars: 2000,
  /** The most that an agent can set as its inline limit. */
  inlineBytes: 512 * KIB,
  /** What the results of one turn may add to history together. The rest goes to the blob store. */
  turnBytes: 6 * MIB,
  /** What one outcome may add to history, images included. */
  outcomeBytes: 1.5 * MIB,
  resultBytes: 256 * MIB,
  /** One image, as base64. */
  imageBytes: 5 * MIB,
  /** The images of one result together, as base64. */
  imagesBytes: 15 * MIB,
  /** One page of a query or an activity result. */
  pageBytes: 1.6 * MIB,
} as const;

export function formatBytes(bytes: number): string {
  if (bytes < KIB) return `${bytes} bytes`;
  return bytes < MIB ? `${+(bytes / KIB).toFixed(1)} KiB` : `${+(bytes / MIB).toFixed(2)} MiB`;
}
