import { activityInfo } from '@temporalio/activity';
import type { Catalog } from '../agents/deployed-agent';
import type { PartialReply } from '../contracts/activities';
import { type Block, callsIn, type Message, type UserMessage } from '../contracts/conversation';
import { jsonBytes } from '../contracts/json';
import type { InlineImage } from '../contracts/outcome';
import { formatBytes, MAX } from '../contracts/sizes';
import type { OfferedTool } from '../models/model';
import type { Blobs } from './blobs';
import { ActivityError, agentFor } from './deployment';
import type { Activity } from './index';
import { requestReply } from './request-reply';
import { reportProgress } from './supervise';

/** How much of the text so far a heartbeat carries. A watcher that looks every few seconds misses none of it. */
const PARTIAL_CHARS = 8000;

/** Streams one reply to the run's conversation. */
export const model: Activity<'agent:model'> = async (deployment, input) => {
  const { prompts, blobs } = deployment;
  const { turn } = input;
  const { attempt } = activityInfo();
  const deployed = agentFor(deployment, input);
  const [catalog, messages] = await Promise.all([prompts.catalog(deployed, input.digest), prompts.conversation(input)]);
  const { instructions, models } = catalog.plan;

  let text = '';
  reportProgress((): PartialReply | undefined => {
    const offset = Math.max(0, text.length - PARTIAL_CHARS);
    return text ? { turn, attempt, offset, text: text.slice(offset) } : undefined;
  });
  const request = {
    spec: models[input.model] ?? models[0],
    place: input.model,
    instructions,
    tools: offeredTools(catalog, messages[0] as UserMessage),
    messages: await withImages(messages, blobs),
  };
  const reply = await requestReply(deployed, request, (soFar) => {
    text = soFar;
  });

  const bytes = jsonBytes(reply.content);
  if (bytes > MAX.replyBytes) {
    const message = `The model's reply is ${formatBytes(bytes)}, over the limit of ${formatBytes(MAX.replyBytes)}. Lower maxTokens, or limit what its server tools fetch.`;
    throw new ActivityError('Declined', { message, retryable: false });
  }
  const content = withUniqueIds(reply.content, messages, turn);
  prompts.remember({ role: 'assistant', turn, content });
  return { ...reply, content };
};

function offeredTools({ plan: { pinned }, tools }: Catalog, { loads = [] }: UserMessage): OfferedTool[] {
  const shown = pinned && new Set([...pinned, ...loads]);
  return shown ? tools.map((tool) => ({ ...tool, deferred: !shown.has(tool.name) })) : tools;
}

/** Fetches the images that history only points at. One that is gone is left out, and the model is told. */
async function withImages(messages: Message[], blobs: Blobs): Promise<Message<InlineImage>[]> {
  const whole: Message<InlineImage>[] = [];
  const lost: string[] = [];
  // After a turn's last outcome, since nothing may come between two of them.
  const tellLost = (): void => {
    if (lost.length)
      whole.push({ role: 'user', note: true, text: `No longer stored, so not shown: ${lost.splice(0).join(', ')}.` });
  };
  for (const message of messages) {
    if (message.role !== 'tool') tellLost();
    if (message.role === 'assistant' || !message.images) {
      whole.push(message as Message<InlineImage>);
      continue;
    }
    const images: InlineImage[] = [];
    for (const [index, image] of message.images.entries()) {
      const data =
        'blob' in image
          ? await blobs.get(image.blob).then((bytes) => bytes && Buffer.from(bytes).toString('base64'))
          : image.data;
      if (data) images.push({ mediaType: image.mediaType, data });
      else lost.push(`image ${index + 1}${message.role === 'tool' ? ` of call ${message.call}` : ''}`);
    }
    whole.push({ ...message, images });
  }
  tellLost();
  return whole;
}

/** Some models repeat call ids or give none, and providers then refuse the conversation. */
function withUniqueIds(content: Block[], messages: Message[], turn: number): Block[] {
  if (!callsIn(content).length) return content;
  const taken = new Set(messages.map((message) => (message.role === 'tool' ? message.call : '')));
  return content.map((block, index) => {
    if (block.type !== 'call') return block;
    let { id } = block;
    for (let n = 0; !id || id.length > 200 || taken.has(id); n++) id = `call_${turn}_${index}${n ? `_${n}` : ''}`;
    taken.add(id);
    return { ...block, id };
  });
}
