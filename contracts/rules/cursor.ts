import { fingerprint } from './text';

/** A cursor for the place just before the event that takes in the message with this id. */
export const messageCursor = (id: string): string => `message-${fingerprint(id)}`;

/** The fingerprint in such a cursor. */
export const messageIn = (cursor: string): string | undefined => /^message-(\w{14})$/.exec(cursor)?.[1];

export const isCursor = (text: string): boolean => /^\d+$/.test(text) || messageIn(text) !== undefined;
