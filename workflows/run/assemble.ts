import { type CancellationScope, workflowInfo } from '@temporalio/workflow';
import type { Plan } from '../../contracts/wire/plan';
import { guardingAgents } from '../guardrails/guard';
import { Conversation } from '../model/conversation';
import { Turns } from '../model/turns';
import { KeylessCalls } from '../tree/keyless';
import { Ledger } from '../tree/ledger';
import { Root } from '../tree/root';
import { rootServices } from '../tree/services';
import { serveDecisions } from '../tree/updates';
import { Waits } from '../tree/waits';
import { Backoffs } from './backoffs';
import { Budget } from './budget';
import { PinnedPlan, PinnedTools } from './catalog';
import { Guards } from './guards';
import type { Inbox } from './inbox';
import { Journal } from './journal';
import { setPhase } from './listing';
import { Origin } from './origin';
import { revisionFor } from './revision';
import type { Parts, Run } from './run';
import { Trace } from './trace';

/** A run whose parts are still empty. */
export function assembleRun(plan: Plan, inbox: Inbox, life: CancellationScope): Run {
  const conversation = new Conversation();
  const turns = new Turns(conversation);
  // Workers of two releases may serve the pages of one snapshot, so this order cannot change.
  const parts: Parts = {
    pinned: new PinnedPlan(plan),
    tools: new PinnedTools(),
    origin: new Origin(),
    turns,
    budget: new Budget(turns, inbox),
    guards: new Guards(),
    journal: new Journal(),
    trace: new Trace(),
    conversation,
    ledger: new Ledger((record) => revision > 1 && parts.keyless.note(record, turns.count)),
    inbox,
    orders: inbox.orders,
    sent: inbox.sent,
    deliveries: inbox.deliveries,
    keyless: new KeylessCalls(),
  };
  const { pinned, origin, trace } = parts;
  const id = workflowInfo().workflowId;
  const revision = revisionFor(plan);
  const run: Run = {
    ...parts,
    id,
    revision,
    parts: Object.values(parts),
    waits: new Waits(life, (anyOpen) => setPhase(run, anyOpen ? 'waiting' : 'running')),
    root: new Root(id, origin, revision),
    backoffs: new Backoffs(),
    programs: new Map(),
    get plan() {
      return pinned.value;
    },
    get guarding() {
      return guardingAgents(pinned.value, origin.parent?.guarded);
    },
    get cancelled() {
      return life.consideredCancelled;
    },
    get scope() {
      return { agent: plan.agent, root: origin.parent?.root, trace: trace.ids };
    },
    get toolScope() {
      return { ...this.scope, context: origin.context };
    },
  };
  run.deliveries.waits = run.waits;
  serveDecisions(run.waits);
  run.root.offer(rootServices(run));
  return run;
}
