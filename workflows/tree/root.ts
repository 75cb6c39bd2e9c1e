import {
  CancellationScope,
  condition,
  defineSignal,
  getExternalWorkflowHandle,
  isCancellation,
  setHandler,
  workflowInfo,
} from '@temporalio/workflow';
import { HISTORY } from '../../contracts/rules/sizes';
import { SIGNALS } from '../../contracts/wire/names';
import type { RunResult } from '../../contracts/wire/run';
import type { EffectRecord } from '../../contracts/wire/state';
import { idFor } from '../run/ids';
import type { Origin } from '../run/origin';
import { historyExceeds } from '../temporal/history';
import type { ApprovalRequest, Decision } from './approvals';
import type { CallWait, WaitEnd } from './call-waits';
import type { Claim } from './ledger';
import { Outbox } from './outbox';

/** What only the root of a tree of runs can do. These names and shapes travel in signals. */
export interface Services {
  claim(body: Claim, from: string): Promise<EffectRecord | null>;
  approve(body: ApprovalRequest, from: string): Promise<Decision>;
  wait(body: CallWait, from: string): Promise<WaitEnd>;
  /** A sub-agent was sent a message, which ends its sleeps and questions. */
  interrupt(body: null, from: string): void;
  undo(body: null, from: string): Promise<RunResult['compensation']>;
  release(body: Claim): void;
  record(body: EffectRecord): void;
  /** A sub-agent has ended, in whatever way, and with it all those below it. */
  forget(body: { run: string }): void;
}
type Question = 'claim' | 'approve' | 'wait' | 'undo';
type Body<Name extends keyof Services> = Parameters<Services[Name]>[0];

interface RootRequest {
  name: keyof Services;
  body: unknown;
  from: string;
  /** Set when an answer is awaited. */
  id?: string;
}

const askSignal = defineSignal<[RootRequest]>(SIGNALS.ask);
const answerSignal = defineSignal<[{ id?: string; answer?: unknown; crowded?: true }]>(SIGNALS.answer);

export function isWithin(run: string, ancestor: string): boolean {
  return run === ancestor || run.startsWith(`${ancestor}/`);
}

/** Reaches the root run: directly from the root itself, and by signals from a sub-agent. */
export class Root {
  private services: Partial<Services> = {};
  private readonly answers = new Map<string, unknown>();
  private readonly serving = new Map<RootRequest, CancellationScope>();
  private readonly outbox = new Outbox();
  private isWarned = false;
  private asked = 0;
  private served = 0;

  constructor(
    private readonly id: string,
    private readonly origin: Origin,
    private readonly revision: number,
  ) {}

  /** Whether the root's history has no room for more work of sub-agents. That lasts until its turn ends. */
  get isCrowded(): boolean {
    if (this.revision === 1) return false;
    if (this.origin.parent) return this.isWarned;
    return this.served > 0 && (this.served >= HISTORY.crowded.signals || historyExceeds(HISTORY.crowded));
  }

  /** Starts to take requests. */
  offer(services: Services): void {
    this.services = services;
    const internal = { description: 'Used between a run and its sub-agents. Do not send it by hand.' };
    setHandler(askSignal, (request) => void this.serve(request), internal);
    setHandler(
      answerSignal,
      (reply) => {
        if (reply?.id) this.answers.set(reply.id, reply.answer);
        if (reply?.crowded) this.isWarned = true;
      },
      internal,
    );
  }

  async ask<Name extends Question>(name: Name, body: Body<Name>): Promise<Awaited<ReturnType<Services[Name]>>> {
    type Answer = Awaited<ReturnType<Services[Name]>>;
    if (!this.origin.parent) return (await this.call({ name, body, from: this.id })) as Answer;
    const id = idFor(this.revision, workflowInfo().runStartTime.getTime(), this.asked++);
    await this.send({ name, body, from: this.id, id });
    await condition(() => this.answers.has(id));
    const answer = this.answers.get(id) as Answer;
    this.answers.delete(id);
    return answer;
  }

  /** Resolves once the root's history holds the news. A cancel does not stop it. */
  async tell<Name extends Exclude<keyof Services, Question>>(name: Name, body: Body<Name>): Promise<void> {
    const request = { name, body, from: this.id };
    await (this.origin.parent ? this.send(request) : this.call(request));
  }

  /** Cancels the work on questions whose answers nobody awaits any more. */
  stopServing(isUnwanted: (request: RootRequest) => boolean): void {
    for (const [request, scope] of this.serving) if (isUnwanted(request)) scope.cancel();
  }

  private call({ name, body, from }: RootRequest): unknown {
    return (this.services[name] as (body: unknown, from: string) => unknown)(body, from);
  }

  private send(request: RootRequest): Promise<void> {
    return this.signal(this.origin.parent?.root ?? '', askSignal.name, request);
  }

  /** Signals any workflow. A cancel does not stop it. */
  signal(to: string, name: string, payload: object): Promise<void> {
    const signal = (): Promise<void> =>
      CancellationScope.nonCancellable(() => getExternalWorkflowHandle(to).signal(name, payload));
    return this.revision > 1 ? this.outbox.send(payload, signal) : signal();
  }

  private async serve(request: RootRequest): Promise<void> {
    if (!Object.hasOwn(this.services, request?.name)) return;
    const { from, id } = request;
    this.served++;
    // Said with each answer and each new call, since a sub-agent forgets it at its rollover.
    const crowded = this.isCrowded || undefined;
    if (crowded && request.name === 'record' && (request.body as EffectRecord)?.state === 'unknown')
      this.signal(from, answerSignal.name, { crowded }).catch(() => undefined);
    if (!id) return void this.call(request);
    const scope = new CancellationScope();
    this.serving.set(request, scope);
    try {
      const answer = await scope.run(async () => this.call(request));
      // The asker may have ended meanwhile, and then its caller has it forgotten.
      await this.signal(from, answerSignal.name, { id, answer, crowded }).catch(() => undefined);
    } catch (error) {
      if (!isCancellation(error)) throw error;
    } finally {
      this.serving.delete(request);
    }
  }
}
