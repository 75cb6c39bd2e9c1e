import { activityInfo } from '@temporalio/activity';
import type { Catalog } from '../../agents/deployed-agent';
import { jsonBytes } from '../../contracts/rules/json';
import { formatBytes, MAX } from '../../contracts/rules/sizes';
import { type Block, callsIn, type Message, type UserMessage } from '../../contracts/wire/conversation';
import type { PartialReply } from '../../contracts/wire/heartbeat';
import type { OfferedTool, Watchers } from '../../models/model';
import { type Activity, ActivityError, agentFor } from '../runtime/deployment';
import { DraftWriter } from '../runtime/publish';
import { reportProgress, serverTime } from '../runtime/supervise';
import { checkPlainCalls } from '../tools/check';
import { withMedia } from './media';
import { requestReply } from './request';

/** How much of the text so far a heartbeat carries. A watcher that looks every few seconds misses none of it. */
const PARTIAL_CHARS = 8000;

/** Streams one reply to the run's conversation. */
export const model: Activity<'agent:model'> = async (deployment, input) => {
  const { prompts, blobs } = deployment;
  const { turn, seq } = input;
  const { attempt } = activityInfo();
  const deployed = agentFor(deployment, input);
  const [catalog, messages] = await Promise.all([prompts.catalog(deployed, input.digest), prompts.conversation(input)]);
  const { instructions, models } = catalog.plan;

  const isShown = !catalog.plan.guardrails?.includes('answer');
  let text = '';
  reportProgress((): PartialReply | undefined => {
    const offset = Math.max(0, text.length - PARTIAL_CHARS);
    return text ? { turn, attempt, seq, offset, text: text.slice(offset) } : undefined;
  });
  const spec = models[input.model] ?? models[0];
  const request = {
    spec: { ...spec, maxTokens: input.maxTokens ?? spec.maxTokens },
    place: input.model,
    instructions,
    tools: offeredTools(catalog, messages[0] as UserMessage),
    messages: await withMedia(messages, blobs),
  };
  const draft = new DraftWriter(deployment.live, { turn, seq });
  const watchers: Watchers = {
    onText(soFar) {
      draft.add('text', soFar.slice(text.length));
      text = soFar;
    },
    onThinking: (more) => draft.add('thinking', more),
    onArguments: ({ id, name }, more) => draft.add(id, more, name),
  };
  const reply = await requestReply(deployed, request, isShown ? watchers : {}).finally(() => draft.close());

  const bytes = jsonBytes(reply.content);
  if (bytes > MAX.replyBytes) {
    const message = `The model's reply is ${formatBytes(bytes)}, over the limit of ${formatBytes(MAX.replyBytes)}. Lower maxTokens, or limit what its server tools fetch.`;
    throw new ActivityError('Declined', { message, retryable: false });
  }
  const content = withUniqueIds(reply.content, messages, turn);
  prompts.remember({ role: 'assistant', turn, content });
  const calls = callsIn(content);
  const verdicts = seq === undefined ? undefined : await checkPlainCalls(deployment, input, catalog.tools, calls);
  return { ...reply, content, at: calls.length ? serverTime() : undefined, verdicts };
};

function offeredTools({ plan: { pinned }, tools }: Catalog, { loads = [] }: UserMessage): OfferedTool[] {
  const shown = pinned && new Set([...pinned, ...loads]);
  return shown ? tools.map((tool) => ({ ...tool, deferred: !shown.has(tool.name) })) : tools;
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
