// The real layers, ledger, key rules and claim activity, with Temporal replaced by a queue of steps that a test orders.
import { claim, startKey } from '../../activities/tools/shared-key';
import { advanceKey } from '../../contracts/rules/shared-key';
import { runOnce } from '../../workflows/calls/layers/run-once';
import { claimSharedKey } from '../../workflows/calls/layers/shared-key';
import { writeAhead } from '../../workflows/calls/layers/write-ahead';
import { Orders } from '../../workflows/run/orders';
import { Ledger } from '../../workflows/tree/ledger';
import { rootServices } from '../../workflows/tree/services';
import { applySettlements } from '../../workflows/tree/settle';
import { current, step, world } from './world';

jest.mock('@temporalio/activity', () => require('./world').activityModule);
jest.mock('@temporalio/workflow', () => require('./world').workflowModule);

const TOOL = {
  name: 'pay',
  version: 1,
  policy: { effect: 'once', retry: { maximumAttempts: 1 } },
  hooks: ['reconcile'],
};
const error = (effect) => ({ outcome: { error: { effect } }, attempts: 1 });

/** `advance` stands in for the rules of a key, so that a test can plant a fault. */
export function startSimulation(advance = advanceKey) {
  world.reset(advance, claim);
  const runs = [];

  /** `known` holds the calls that this run and those it was forked from have made. */
  function open(id, records = [], known = []) {
    const run = { id, revision: 2, known, busy: 0, cancelled: false, dead: false, origin: {}, trace: {}, turns: {} };
    Object.assign(run, {
      execution: world.open(run),
      ledger: new Ledger(),
      orders: new Orders(),
      journal: { record() {} },
    });
    Object.assign(run, { plan: { agent: 'a', inlineBytes: 1000, unavailableAfter: 1e9 }, scope: {}, toolScope: {} });
    run.guarding = { call: [], result: [] };
    const services = rootServices(run);
    const ask = async (name, body) => services[name](body, id);
    const signal = (key, _, news) =>
      step(run)
        .then(() => world.tell(key, news))
        .then(() => step(run));
    run.root = { ask, tell: ask, signal };
    for (const record of JSON.parse(JSON.stringify(records))) run.ledger.load(record);
    return run;
  }

  /** Keys that start with `shared` are shared between runs. */
  function call(run, key, behaviour) {
    const idempotencyKey = `call-${world.calls.length}`;
    const shared = key.startsWith('shared') ? { id: key, lifetime: 1e9 } : undefined;
    const verdict = { key, args: `${key} args`, shared };
    const made = { key, run, idempotencyKey, tool: TOOL, verdict, input: {}, fingerprint: `${key} written` };
    Object.assign(made, { turn: { room: 1000 }, earlier: { effect: 'none' }, approved: [] });
    world.calls.push(made);
    run.known.push(made);
    const execute = async () => {
      if (run.cancelled) return error('none');
      // An attempt that a worker has taken goes on, whatever becomes of its run.
      const attempt = (async () => {
        await step();
        if (behaviour === 'never starts') return error('unknown');
        if (shared && (await startKey(key, made).then(() => false, Boolean))) return error('none');
        await step();
        if (behaviour === 'declines') return error('none');
        const applied = behaviour !== 'is lost' && world.apply(made);
        return applied && behaviour === 'answers'
          ? { outcome: { result: idempotencyKey }, attempts: 1 }
          : error('unknown');
      })();
      const silent = step(run).then(() => (behaviour === 'is slow' || run.cancelled ? error('unknown') : attempt));
      const end = await silent;
      await step(run);
      return end;
    };
    const layers = [runOnce, claimSharedKey, writeAhead];
    const start = layers.reduceRight((next, layer) => () => layer(run, made, next), execute);
    run.busy++;
    void current.run(run, start).then((end) => {
      made.outcome = end.outcome;
      run.busy--;
    });
    return made;
  }

  function carryOn(run) {
    run.dead = true;
    runs[runs.indexOf(run)] = open(run.id, run.ledger.save(), run.known);
  }

  const actions = {
    call,
    cancel(run) {
      run.cancelled = true;
    },
    /** Terminated, and then taken up by a follow-up. */
    crash: carryOn,
    rollover: (run) => run.busy || carryOn(run),
    fork: (run) => runs.push(open(`run-${runs.length}`, run.ledger.fork(), [...run.known])),
    /** A person asks the other system about each unknown outcome, and tells the key and the run. */
    reconcile(run) {
      for (const { idempotencyKey: id, shared } of run.ledger.unknown()) {
        const { outcome } = world.reconcile(id);
        if (shared) world.tell(shared.id, { of: id, type: outcome ? 'applied' : 'freed', outcome });
        run.orders.load({ settle: { id, applied: Boolean(outcome), result: outcome?.result } });
        applySettlements(run);
      }
    },
  };
  for (const n of [0, 1, 2]) runs.push(open(`run-${n}`));
  return { runs, actions, newRun: () => open('last') };
}
