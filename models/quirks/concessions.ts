// A refused request costs nothing, so where a server names a part that it will not take, the request is sent again
// without it. Each worker learns this anew, and comes to the same request.

import { createHash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { Message } from '../../contracts/wire/conversation';
import type { InlineImage } from '../../contracts/wire/outcome';
import { isDocument, type Medium, mediaOf, withoutMedia } from '../../util/without-media';
import type { RequestFailure } from '../failure';
import type { ModelRequest } from '../model';
import * as complaints from './complaints';

const ASKED_BY = {
  plainSchemas: complaints.refusesSchema,
  emptyReasoning: complaints.wantsReasoning,
  replyAfterResults: complaints.refusesUserAfterTool,
  noReasoning: complaints.refusesReasoningWithTools,
};

export type Concession = keyof typeof ASKED_BY;

/** A request as it is rendered. */
export interface ConcededRequest extends ModelRequest {
  concessions: ReadonlySet<Concession>;
}

const hashOf = (data: string): string => createHash('sha256').update(data).digest('base64');

/** What one server has refused for one model. */
export class Concessions {
  private readonly made = new Set<Concession>();
  private readonly refusedMedia = new LRUCache<string, true>({ max: 10_000 });
  private maxTokens = Number.POSITIVE_INFINITY;

  apply({ spec, messages, ...rest }: ModelRequest): ConcededRequest {
    const isRefused = ({ data }: Medium): boolean => this.refusedMedia.size > 0 && this.refusedMedia.has(hashOf(data));
    return {
      ...rest,
      spec: { ...spec, maxTokens: Math.min(spec.maxTokens, this.maxTokens) },
      messages: withoutMedia(messages, isRefused, 'Refused by the model server, so not shown'),
      concessions: new Set(this.made),
    };
  }

  /** Learns from the refusal of `sent`, rendered as `body`. True when the next request will differ. */
  learn({ complaint, status = 400, paths }: RequestFailure, sent: ConcededRequest, body: unknown): boolean {
    const isDocumentRefused = complaints.refusesDocument(complaint) && sent.messages.flatMap(mediaOf).some(isDocument);
    const isMediumRefused = isDocumentRefused || complaints.refusesImage(complaint);
    // llama.cpp refuses with 500. Any other status is not about the request.
    if (![400, 415, 422, 500].includes(status) && !(status === 404 && isMediumRefused)) return false;
    for (const [name, isAsked] of Object.entries(ASKED_BY) as [Concession, (complaint: string) => boolean][])
      if (isAsked(complaint) && !sent.concessions.has(name)) return Boolean(this.made.add(name));

    if (complaints.refusesMaxTokens(complaint)) {
      const numbers = complaint.match(/\b\d{4,6}\b/g)?.map(Number) ?? [];
      const allowed = numbers.find((tokens) => tokens >= 1000 && tokens < sent.spec.maxTokens);
      if (allowed) this.maxTokens = allowed;
      return Boolean(allowed);
    }
    // Last, since a complaint about a schema can quote a field named `document`.
    return isMediumRefused && this.refuse(suspects(sent.messages, paths, body, isDocumentRefused));
  }

  private refuse(media: Medium[]): boolean {
    for (const { data } of media) this.refusedMedia.set(hashOf(data), true);
    return media.length > 0;
  }
}

/** The images, or the documents, at the paths that the server names; or else those that it has not seen before; or else all. */
function suspects(
  messages: readonly Message<InlineImage>[],
  paths: string[],
  body: unknown,
  documents: boolean,
): Medium[] {
  const mediaFrom = (start: number): Medium[] =>
    messages
      .slice(start)
      .flatMap(mediaOf)
      .filter((medium) => isDocument(medium) === documents);
  const blamed = JSON.stringify(paths.map((path) => path.split('.').reduce((at, key) => Object(at)[key], body)));
  const all = mediaFrom(0);
  const unseen = mediaFrom(messages.findLastIndex(({ role }) => role === 'assistant') + 1);
  return [all.filter(({ data }) => blamed.includes(`"${data}"`)), unseen].find(({ length }) => length) ?? all;
}
