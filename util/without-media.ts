import type { InlineDocument, Message } from '../contracts/wire/conversation';
import type { InlineImage } from '../contracts/wire/outcome';

export type Medium = InlineImage | InlineDocument;

export const isDocument = (medium: Medium): medium is InlineDocument => medium.mediaType === 'application/pdf';

/** The images of a message, and then its documents. */
export function mediaOf(message: Message<InlineImage>): Medium[] {
  if (message.role === 'assistant') return [];
  return [...(message.images ?? []), ...((message.role === 'user' && message.documents) || [])];
}

/** `messages` without some images or documents, and with a note that starts with `why` and tells the model which. */
export function withoutMedia(
  messages: readonly Message<InlineImage>[],
  isLeftOut: (medium: Medium) => boolean,
  why: string,
): Message<InlineImage>[] {
  const missing: string[] = [];
  return messages.flatMap((message, at): Message<InlineImage>[] => {
    if (message.role === 'assistant') return [message];
    const stays = (medium: Medium, index: number): boolean => {
      if (!isLeftOut(medium)) return true;
      if (isDocument(medium)) missing.push(`the PDF ${medium.name ?? index + 1}`);
      else missing.push(`image ${index + 1}${message.role === 'tool' ? ` of call ${message.call}` : ''}`);
      return false;
    };
    const images = message.images?.filter(stays);
    const documents = message.role === 'user' ? message.documents?.filter(stays) : undefined;
    const kept = images || documents ? { ...message, images, ...(documents && { documents }) } : message;
    // Nothing may come between two outcomes of a turn.
    if (!missing.length || messages[at + 1]?.role === 'tool') return [kept];
    return [kept, { role: 'user', note: true, text: `${why}: ${missing.splice(0).join(', ')}.` }];
  });
}

/** The request without its documents, unless the model takes them. */
export function readableBy<Request extends { messages: readonly Message<InlineImage>[] }>(
  model: { takesDocuments?: boolean },
  request: Request,
): Request {
  if (model.takesDocuments) return request;
  return {
    ...request,
    messages: withoutMedia(request.messages, isDocument, 'You cannot read PDFs, so you are not shown'),
  };
}
