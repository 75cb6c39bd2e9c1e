import {
  CancellationScope,
  condition,
  defineSignal,
  getExternalWorkflowHandle,
  isCancellation,
  setHandler,
  uuid4,
} from '@temporalio/workflow';
import { SIGNALS } from '../contracts/names';
import type { RunResult } from '../contracts/run';
import type { EffectRecord } from '../contracts/state';
import type { ApprovalRequest, Decision } from './approvals';
import { undoCalls } from './compensate';
import type { Claim } from './ledger';
import type { Run } from './run';

/** What only the root of a tree of runs can do. These names and shapes travel in signals. */
interface Services {
  claim(body: Claim, from: string): Promise<EffectRecord | null>;
  approve(body: ApprovalRequest, from: string): Promise<Decision>;
  undo(body: null, from: string): Promise<RunResult['compensation']>;
  release(body: Claim): void;
  record(body: EffectRecord): void;
  /** A sub-agent has ended, in whatever way, and with it all those below it. */
  forget(body: { run: string }): void;
}
type Question = 'claim' | 'approve' | 'undo';
type Body<Name extends keyof Services> = Parameters<Services[Name]>[0];

interface Request {
  name: keyof Services;
  body: unknown;
  from: string;
  /** Set when an answer is awaited. */
  id?: string;
}

const askSignal = defineSignal<[Request]>(SIGNALS.ask);
const answerSignal = defineSignal<[{ id: string; answer: unknown }]>(SIGNALS.answer);

export function isWithin(run: string, ancestor: string): boolean {
  return run === ancestor || run.startsWith(`${ancestor}/`);
}

/** Reaches the root run: directly from the root itself, and by signals from a sub-agent. */
export class Root {
  private readonly services: Services;
  private readonly answers = new Map<string, unknown>();
  private readonly serving = new Set<{ from: string; scope: CancellationScope }>();

  constructor(private readonly run: Run) {
    this.services = {
      claim: (claim, from) => run.ledger.claim(from, claim),
      approve: (request) => run.approvals.request(request),
      undo: (_, from) => CancellationScope.nonCancellable(() => undoCalls(run, from)),
      release: (claim) => run.ledger.release(claim),
      record: (record) => run.ledger.put(record),
      forget: ({ run: ended }) => {
        for (const { from, scope } of this.serving) if (isWithin(from, ended)) scope.cancel();
        run.ledger.releaseAll((holder) => isWithin(holder, ended));
      },
    };
    const internal = { description: 'Used between a run and its sub-agents. Do not send it by hand.' };
    setHandler(askSignal, (request) => void this.serve(request), internal);
    setHandler(answerSignal, (reply) => void this.answers.set(reply?.id, reply?.answer), internal);
  }

  async ask<Name extends Question>(name: Name, body: Body<Name>): Promise<Awaited<ReturnType<Services[Name]>>> {
    type Answer = Awaited<ReturnType<Services[Name]>>;
    if (!this.run.state.parent) return (await this.call({ name, body, from: this.run.id })) as Answer;
    const id = uuid4();
    await this.send({ name, body, from: this.run.id, id });
    await condition(() => this.answers.has(id));
    const answer = this.answers.get(id) as Answer;
    this.answers.delete(id);
    return answer;
  }

  /** Resolves once the root's history holds the news. A cancel does not stop it. */
  async tell<Name extends Exclude<keyof Services, Question>>(name: Name, body: Body<Name>): Promise<void> {
    const request = { name, body, from: this.run.id };
    await (this.run.state.parent ? this.send(request) : this.call(request));
  }

  private call({ name, body, from }: Request): unknown {
    return (this.services[name] as (body: unknown, from: string) => unknown)(body, from);
  }

  private send(request: Request): Promise<void> {
    const root = getExternalWorkflowHandle(this.run.state.parent?.root ?? '');
    return CancellationScope.nonCancellable(() => root.signal(askSignal, request));
  }

  private async serve(request: Request): Promise<void> {
    if (!Object.hasOwn(this.services, request?.name)) return;
    const { from, id } = request;
    if (!id) return void this.call(request);
    const work = { from, scope: new CancellationScope() };
    this.serving.add(work);
    try {
      const answer = await work.scope.run(async () => this.call(request));
      const delivery = CancellationScope.nonCancellable(() =>
        getExternalWorkflowHandle(from).signal(answerSignal, { id, answer }),
      );
      // The asker may have ended meanwhile, and then its caller has it forgotten.
      await delivery.catch(() => undefined);
    } catch (error) {
      if (!isCancellation(error)) throw error;
    } finally {
      this.serving.delete(work);
    }
  }
}
