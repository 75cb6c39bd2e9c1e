import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { type Call, callsIn } from '../contracts/wire/conversation';
import type { Reply } from '../contracts/wire/model';
import { type Model, ModelError } from '../index';
import { refuseUnknownSettings } from '../util/options';
import { redactor } from '../util/redact';
import { readableBy } from '../util/without-media';
import {
  comparable,
  describeDeparture,
  entriesOf,
  FORMAT,
  type Hide,
  RECORD_AGAIN,
  type RecordedEntry,
  type Recording,
  readRecording,
  sharedLength,
  VERSION,
} from './recording';

/** The options of `recordedModel`. */
export interface RecordedModelOptions {
  /** A real model. With it, the file is written anew from that model's replies. Without it, the file is played. */
  record?: Model;
  /**
   * A text is a secret, kept out of the whole file. Recording fails if a call's arguments hold it. A regular expression
   * matches values that change, such as times: it applies to the requests that are compared, and never to the replies
   * that are played, so it hides no secret.
   */
  mask?: (string | RegExp)[];
}

/** What `recordedModel` gives. */
export interface RecordedModel extends Model {
  /** Throws if the conversation departed from the recording, or left a part of it unplayed. */
  assertDone(): void;
}

/** A model that plays a recorded conversation offline, or records one. Requests may come in any order. */
export function recordedModel(file: string, options: RecordedModelOptions = {}): RecordedModel {
  refuseUnknownSettings(options, ['record', 'mask'], 'recordedModel');
  const { record, mask = [] } = options;
  // An unset variable would otherwise mask nothing, without a word.
  if (!mask.every((each) => each instanceof RegExp || (typeof each === 'string' && each)))
    throw new Error('recordedModel: mask takes regular expressions, and texts that are not empty.');
  const hide = hiding(mask);
  const secrets = mask.filter((each) => typeof each === 'string');
  return record ? recorder(file, record, hide, secrets) : player(file, hide);
}

function hiding(mask: (string | RegExp)[]): Hide {
  // Texts go first: a pattern that matched a part of one would leave the rest in sight.
  const hideTexts = redactor(
    mask.filter((each) => typeof each === 'string'),
    '[masked]',
  );
  const patterns = mask.flatMap((each) =>
    typeof each === 'string' ? [] : new RegExp(each, `${each.flags.replace('g', '')}g`),
  );
  return (value) =>
    JSON.parse(JSON.stringify(value), (_, item: unknown) =>
      typeof item === 'string'
        ? patterns.reduce<string>((text, pattern) => text.replaceAll(pattern, '[masked]'), hideTexts(item))
        : item,
    );
}

/** Such a call cannot be recorded: as it is, it gives the secret away, and masked, it misleads the real tool. */
function callWithSecret({ content }: Reply, secrets: string[]): Call | undefined {
  const redact = redactor(secrets);
  return callsIn(content).find(({ input, malformed }) => {
    const written = malformed?.raw ?? JSON.stringify(input);
    return redact(written) !== written;
  });
}

function recorder(file: string, model: Model, hide: Hide, secrets: string[]): RecordedModel {
  // The settings hold whatever the user added to the request's body.
  const { settings: _, ...spec } = model.spec;
  const recording: Recording = { format: FORMAT, version: VERSION, model: spec, exchanges: [] };
  const requests: RecordedEntry[][] = [];
  const hideSecrets = hiding(secrets);
  let refusal: Error | undefined;
  return {
    spec: model.spec,
    takesDocuments: true,
    async reply(request, options) {
      const reply = await model.reply(readableBy(model, request), options);
      const call = callWithSecret(reply, secrets);
      if (call) {
        refusal ??= new Error(
          `Cannot record ${file}: a call to ${call.name} holds a text from mask, so playing it would give the tool [masked]. Pass a secret to the tool in the run's context, or mask a value that is no secret with a regular expression.`,
        );
        throw new ModelError(refusal.message, { retryable: false });
      }
      const sent = entriesOf(request, hide);
      const after = requests.findLastIndex((earlier) => sharedLength(earlier, sent) === earlier.length);
      const known = requests[after];
      requests.push(sent);
      recording.exchanges.push({ ...(known && { after }), sent: sent.slice(known?.length), reply: hideSecrets(reply) });
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, `${JSON.stringify(recording, null, 2)}\n`);
      return reply;
    },
    assertDone() {
      if (refusal) throw refusal;
      if (!requests.length) throw new Error(`Nothing was recorded to ${file}, since ${spec.id} gave no reply.`);
    },
  };
}

function player(file: string, hide: Hide): RecordedModel {
  const { model, exchanges } = readRecording(file);
  const takes: { sent: RecordedEntry[]; reply: Reply; played: boolean }[] = [];
  for (const { after = -1, sent, reply } of exchanges)
    takes.push({ sent: [...(takes[after]?.sent ?? []), ...sent.map(comparable)], reply, played: false });
  let departure: Error | undefined;
  return {
    spec: { ...model, settings: {} },
    takesDocuments: true,
    async reply(request) {
      const sent = entriesOf(request, hide).map(comparable);
      const same = takes.filter(
        (take) => take.sent.length === sent.length && sharedLength(take.sent, sent) === sent.length,
      );
      // A request that is retried gets its reply again.
      const take = same.find(({ played }) => !played) ?? same.at(-1);
      if (take) return Object.assign(take, { played: true }).reply;
      const where = describeDeparture(
        takes.map((each) => each.sent),
        sent,
      );
      departure ??= new Error(
        `The conversation departs from ${file} ${where}\nIf that is intended, ${RECORD_AGAIN}. Mask a value that always changes.`,
      );
      throw new ModelError(departure.message, { retryable: false });
    },
    assertDone() {
      if (departure) throw departure;
      const played = takes.filter((take) => take.played).length;
      if (played < takes.length)
        throw new Error(`${file} has ${takes.length} replies, but the run used only ${played}.`);
    },
  };
}
