import { MAX } from '../../contracts/rules/sizes';
import { fingerprint } from '../../contracts/rules/text';
import { callsIn } from '../../contracts/wire/conversation';
import type { Outcome } from '../../contracts/wire/outcome';
import type { Entry, ForkMode } from '../../contracts/wire/state';
import { fingerprintOf } from '../calls/tool-call';
import type { Run } from './run';

/**
 * What a fork needs in order to stand in for the later turns. Their `once` calls have happened, and those with no key
 * block nothing, so each gets a record under its own words. It answers the same call once.
 */
export function standInEntries(run: Run, turn: number, mode: ForkMode): Entry[] {
  const { messages } = run.conversation;
  const outcomes = new Map(messages.flatMap((message) => (message.role === 'tool' ? [[message.call, message]] : [])));
  const later = messages.flatMap((message) =>
    message.role === 'assistant' && message.turn > turn ? callsIn(message.content) : [],
  );
  const noted = run.keyless.after(turn);
  const unmatched = noted.map(({ written }) => written);
  const applied = noted.flatMap((record): Entry[] =>
    record.state === 'applied' ? [{ effect: { ...record, key: record.written, open: false } }] : [],
  );
  // The conversation also has the calls that are too old to have been noted.
  const older = later.toReversed().flatMap((call): Entry[] => {
    const { name, version = 1, policy, hooks } = run.tools.get(call.name) ?? {};
    const message = outcomes.get(call.id);
    if (!name || policy?.effect !== 'once' || hooks?.includes('key') || !message) return [];
    const { role: _role, call: _call, images: _images, ...outcome } = message;
    if (outcome.error && outcome.error.effect !== 'applied') return [];
    const written = fingerprintOf(call);
    if (unmatched.includes(written)) {
      unmatched.splice(unmatched.indexOf(written), 1);
      return [];
    }
    const record = {
      idempotencyKey: `${run.id}/${call.id}`,
      run: run.id,
      agent: run.plan.agent,
      key: written,
      written,
    };
    const detail = { input: call.input, outcome: outcome as Outcome };
    return [{ effect: { ...record, tool: { name, version, policy }, state: 'applied', open: false, detail } }];
  });
  const ids = run.conversation.fork(turn, mode).flatMap((message) => (message.role === 'user' && message.id) || []);
  const sent = ids.slice(-MAX.rememberedIds).map((id): [string, number] => [fingerprint(id), 1]);
  // Latest first, since the ledger answers from its end.
  return [...applied.toReversed(), ...older, { sent }];
}
