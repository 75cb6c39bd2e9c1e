/** The heartbeat of `agent:model`: the end of the text so far, which starts at `offset`. */
export interface PartialReply {
  turn: number;
  /** Temporal keeps a failed attempt's last heartbeat, so the text must say whose it is. */
  attempt: number;
  seq?: number;
  offset: number;
  text: string;
}

/** The heartbeat of a tool that has reported progress. */
export interface ToolProgress {
  attempt: number;
  /** Counts the attempt's reports. */
  count: number;
  progress: string;
}
