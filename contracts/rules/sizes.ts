// Temporal refuses a payload over 2 MiB, a request over 4 MiB and a history over 50 MiB, and a workflow cannot catch
// the refusal. These limits keep every run under all three. Their comments become docs/reference/limits.md.
const KIB = 1024;
const MIB = 1024 * KIB;

/** A request or a definition that is over a limit is refused, unless its row says otherwise. */
export const MAX = {
  /** A task, or a message sent to a run. */
  messageBytes: MIB,
  /** A task with the earlier messages that it carries on. A `--history` file can be 1 MiB. */
  historyBytes: 1.5 * MIB,
  /** One attached file. */
  attachmentBytes: 20 * MIB,
  /** The attachments of one message together. */
  attachmentsBytes: 100 * MIB,
  /** The number of attachments of one message. */
  attachments: 20,
  /** The attachments of one message that stay in history, as base64. The rest go to the blob store. */
  inlineAttachmentBytes: 256 * KIB,
  /**
   * The attachments in one request to a model, as base64. The model gets the latest, and is told of the rest. Anthropic
   * refuses a request over 32 MB.
   */
  requestAttachmentBytes: 28 * MIB,
  /** The ids of messages, and the names of events, that a run remembers so as to ignore a repeat. */
  rememberedIds: 10_000,
  /** Deliveries that a run holds until a call waits for them. */
  heldDeliveries: 1000,
  /** Those deliveries together. With no worker, more are held until the history has 24 MiB. */
  heldDeliveryBytes: 4 * MIB,
  /** The id of a message, or the name of an event. */
  nameChars: 256,
  /** An agent's instructions. Computed ones that are longer fail the run. */
  instructionsBytes: 512 * KIB,
  /** A run's context. */
  contextBytes: 16 * KIB,
  /** One tool's name, description and schema. */
  toolBytes: 256 * KIB,
  /** The definitions of all of an agent's tools. */
  catalogBytes: 8 * MIB,
  /** One model reply. A larger one fails the run. */
  replyBytes: MIB,
  /** Calls in one reply. The rest get `EXECUTION_FAILED`. */
  callsInTurn: 1000,
  /** Arguments that an approver or a repair puts in place of the model's. */
  changedArgumentsBytes: 256 * KIB,
  /** A final answer, with its validated output. A longer one is `truncated`. */
  answerBytes: 1.5 * MIB,
  /** The conversation, stored images included, above which it is compacted. */
  conversationBytes: 16 * MIB,
  /** Keys and calls to undo in one run. Then it ends as `limit_reached`. */
  effects: 20_000,
  /**
   * The arguments and results kept with those. The oldest are dropped: their keys still block, but they cannot be
   * reconciled or undone.
   */
  effectDetailBytes: 4 * MIB,
  /**
   * What a run keeps of its `once` calls with no key, so that regenerating does not repeat those of a program or a
   * sub-agent. The oldest are dropped.
   */
  keylessBytes: 2 * MIB,
  /** Calls that one ending compensates. The rest are listed as not undone. */
  undos: 2000,
  /** Levels of nesting. Deeper arguments are refused, and deeper results cut. */
  depth: 100,
  /** The text of an error. A longer one is clipped. */
  errorChars: 2000,
  /** The most that an agent can set as its inline limit. */
  inlineBytes: 512 * KIB,
  /** What the results of one turn may add to history together. The rest goes to the blob store. */
  turnBytes: 6 * MIB,
  /** What one outcome may add to history, images included. */
  outcomeBytes: 1.5 * MIB,
  /** A stored result. Of a larger one, or one that the store is too slow for, the model gets only the preview. */
  resultBytes: 256 * MIB,
  /** One image, as base64. A larger one is left out, and the model is told. */
  imageBytes: 5 * MIB,
  /** The images of one result together, as base64. */
  imagesBytes: 15 * MIB,
  /** Messages that a run holds and the model has not answered. */
  unansweredMessages: 1000,
  /** Those messages together. Only the client checks both, so signals sent by hand or all at once can pass them. */
  unansweredBytes: 8 * MIB,
  /** A person's decision or answer, a delivery, or the result that a person gives for a call. */
  decisionBytes: 512 * KIB,
  /**
   * What parsing may add to the arguments of the calls in one check. Past it, values over 1 KB are parsed again for
   * each attempt.
   */
  pinBytes: MIB,
  /** What one call may come to with that. A larger one gets `EXECUTION_FAILED`. */
  pinnedCallBytes: 1.25 * MIB,
  /** Internal: an execution's record, packed. It travels in one request with the final answer. */
  recordBytes: MIB,
  /** Internal: one page of a query or an activity result. */
  pageBytes: 1.6 * MIB,
} as const;

/** The limits of one program in code mode. */
export const PROGRAM = {
  /** Its code. */
  codeChars: 100_000,
  /** Its calls. */
  calls: 500,
  /** The results of its calls together, large ones included. */
  resultBytes: 16 * MIB,
  /** Its own computing, each time that it is run from its start. Waiting for calls does not count. */
  ms: 10_000,
  /** Its memory. */
  memoryBytes: 256 * MIB,
  /** What it returns; likewise the arguments of the calls that it makes at one time. */
  outputBytes: MIB,
  /** What it logs. */
  logChars: 20_000,
} as const;

/** Sizes of one execution's history. A turn cannot roll over, so near Temporal's limits it stops taking on work. */
export const HISTORY = {
  /**
   * Sub-agents start no more calls that their root must record: those that are `once`, can be undone or need approval.
   * They are told to report back. Temporal allows 10,000 signals.
   */
  crowded: { bytes: 24 * MIB, events: 25_000, signals: 6000 },
  /** Calls get no more attempts, and the run takes no more messages. */
  full: { bytes: 40 * MIB, events: 35_000 },
} as const;

export function formatBytes(bytes: number): string {
  if (bytes < KIB) return `${bytes} bytes`;
  return bytes < MIB ? `${+(bytes / KIB).toFixed(1)} KiB` : `${+(bytes / MIB).toFixed(2)} MiB`;
}
