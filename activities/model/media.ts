import { MAX } from '../../contracts/rules/sizes';
import type { AttachedFile, Message, UserMessage } from '../../contracts/wire/conversation';
import type { InlineImage, StoredImage } from '../../contracts/wire/outcome';
import type { Blobs } from '../../temporal/blobs';
import { isDocument, type Medium, withoutMedia } from '../../util/without-media';

/** A conversation with the images and files that history only points at. The model is told of any that it is not shown. */
export async function withMedia(messages: Message[], blobs: Blobs): Promise<Message<InlineImage>[]> {
  const read = async (ids: string[]): Promise<string> => {
    const pieces = await Promise.all(ids.map((id) => blobs.get(id)));
    return pieces.every((piece) => piece !== undefined) ? Buffer.concat(pieces).toString('base64') : '';
  };
  const overflow = filesPastLimit(messages);
  const tooMany = new Set<Medium>();
  const inline = async (item: InlineImage | StoredImage | AttachedFile): Promise<Medium> => {
    const { mediaType } = item;
    const name = mediaType === 'application/pdf' && 'name' in item ? { name: item.name } : undefined;
    const isLeftOut = overflow.has(item);
    const data = isLeftOut ? '' : 'data' in item ? item.data : await read('blob' in item ? [item.blob] : item.blobs);
    const medium = { mediaType, ...name, data } as Medium;
    if (isLeftOut) tooMany.add(medium);
    return medium;
  };
  const whole: Message<InlineImage>[] = [];
  for (const message of messages) {
    const { files, ...rest } = message as UserMessage;
    if (!rest.images && !files) {
      whole.push(message as Message<InlineImage>);
      continue;
    }
    const media = await Promise.all([...(rest.images ?? []), ...(files ?? [])].map(inline));
    const documents = media.filter(isDocument);
    const images = media.filter((medium): medium is InlineImage => !isDocument(medium));
    whole.push({ ...rest, images, ...(documents.length > 0 && { documents }) });
  }
  const fitting = withoutMedia(
    whole,
    (medium) => tooMany.has(medium),
    'Not shown, since one request cannot hold so many files',
  );
  return withoutMedia(fitting, ({ data }) => !data, 'No longer stored, so not shown');
}

/** The latest files are the ones that are kept. */
function filesPastLimit(messages: Message[]): Set<unknown> {
  let bytes = 0;
  const files = messages.flatMap((message) => (message.role === 'user' && message.files) || []);
  return new Set(
    files.reverse().filter((file) => {
      bytes += 'data' in file ? file.data.length : file.bytes;
      return bytes > MAX.requestAttachmentBytes;
    }),
  );
}
