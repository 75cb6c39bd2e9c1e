// What a simulation puts in place of Temporal and of the system that the tool acts on.
import { AsyncLocalStorage } from 'node:async_hooks';
import { WorkflowExecutionAlreadyStartedError, WorkflowNotFoundError } from '@temporalio/client';

/** The run whose code is executing. */
export const current = new AsyncLocalStorage();

export const world = {
  reset(advance, claim) {
    Object.assign(this, { advance, claim, steps: [], executions: [], calls: [], effects: [], isDown: false });
    Object.assign(this, { keys: new Map(), fenced: new Set() });
  },
  open(run) {
    return String(this.executions.push(run) - 1);
  },
  /** The other system drops no duplicate. It only refuses a call of which it has said that it did nothing. */
  apply(call) {
    return !this.fenced.has(call.idempotencyKey) && this.effects.push(call);
  },
  reconcile(id) {
    this.fenced.add(id);
    return this.effects.some(({ idempotencyKey }) => idempotencyKey === id) ? { outcome: { result: id } } : {};
  },
  /** False when the news changes nothing. */
  tell(id, news) {
    const before = this.keys.get(id);
    const after = before && this.advance(before, news);
    if (after?.phase === 'free') this.keys.delete(id);
    else if (after) this.keys.set(id, after);
    return after !== before;
  },
  /** Lets one of the waiting steps go on. False when there is none. */
  async tick(choice = 0) {
    this.steps = this.steps.filter(({ run }) => !run?.dead);
    const [next] = this.steps.splice(choice % Math.max(1, this.steps.length), 1);
    next?.resume();
    await new Promise(setImmediate);
    return Boolean(next);
  },
};

/** Waits for its turn. A step of a `run` that has been terminated never gets one. */
export const step = (run = undefined) => new Promise((resume) => world.steps.push({ run, resume }));
const ownStep = () => step(current.getStore());

const client = {
  withDeadline: (_, send) => step().then(send),
  workflow: {
    start(_, { workflowId, args: [claim] }) {
      if (world.keys.has(workflowId)) throw new WorkflowExecutionAlreadyStartedError('', workflowId, '');
      world.keys.set(workflowId, { ...claim, phase: 'claimed' });
    },
    getHandle: (id, execution) => ({
      describe() {
        const isOpen = execution ? !world.executions[execution].dead : world.keys.has(id);
        return { status: { name: isOpen ? 'RUNNING' : 'TERMINATED' } };
      },
      query: () => world.keys.get(id),
      signal: (_, news) => world.tell(id, news),
      executeUpdate(_, { args: [news] }) {
        if (!world.tell(id, news)) throw new WorkflowNotFoundError('', id, undefined);
      },
    }),
  },
};

export const activityModule = {
  getClient: () => client,
  activityInfo: () => ({
    workflowExecution: { workflowId: current.getStore().id, runId: current.getStore().execution },
  }),
};

const sdk = jest.requireActual('@temporalio/workflow');

export const workflowModule = {
  ...sdk,
  sleep: ownStep,
  async condition(holds) {
    while (!holds()) await ownStep();
  },
  async scheduleActivity(type, [input]) {
    for (;;) {
      await ownStep();
      if (type === 'agent:reconcile' && world.isDown) throw new sdk.ApplicationFailure('It is down.');
      if (current.getStore().cancelled) throw new sdk.CancelledFailure('Cancelled');
      const result =
        type === 'agent:reconcile'
          ? world.reconcile(input.idempotencyKey)
          : await world.claim({}, input).catch((error) => (error.isExpected ? undefined : Promise.reject(error)));
      await ownStep();
      if (result) return result;
    }
  },
};
