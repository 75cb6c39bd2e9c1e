import type { Scope } from '../../contracts/wire/activities';
import type { GuardingAgents } from '../../contracts/wire/guardrail';
import type { Plan } from '../../contracts/wire/plan';
import type { ProgramEntry } from '../../contracts/wire/program';
import type { Conversation } from '../model/conversation';
import type { Turns } from '../model/turns';
import type { Deliveries } from '../tree/deliveries';
import type { KeylessCalls } from '../tree/keyless';
import type { Ledger } from '../tree/ledger';
import type { Root } from '../tree/root';
import type { Waits } from '../tree/waits';
import type { Backoffs } from './backoffs';
import type { Budget } from './budget';
import type { PinnedPlan, PinnedTools } from './catalog';
import type { Guards } from './guards';
import type { Inbox } from './inbox';
import type { Journal } from './journal';
import type { Orders } from './orders';
import type { Origin } from './origin';
import type { AnyPart } from './part';
import type { SentIds } from './sent-ids';
import type { Trace } from './trace';

/** The parts of a run's state. Read their fields freely, and change them through their methods. */
export interface Parts {
  readonly pinned: PinnedPlan;
  readonly tools: PinnedTools;
  readonly origin: Origin;
  readonly turns: Turns;
  readonly budget: Budget;
  readonly guards: Guards;
  readonly journal: Journal;
  readonly trace: Trace;
  readonly conversation: Conversation;
  readonly ledger: Ledger;
  readonly inbox: Inbox;
  readonly orders: Orders;
  readonly sent: SentIds;
  readonly deliveries: Deliveries;
  readonly keyless: KeylessCalls;
}

/** Everything that one execution knows about its run. */
export interface Run extends Parts {
  readonly id: string;
  /** Guards each change to what the workflow does. See `revisionFor`. */
  readonly revision: number;
  readonly plan: Plan;
  /** In the order of a snapshot. */
  readonly parts: readonly AnyPart[];
  readonly root: Root;
  readonly waits: Waits;
  readonly backoffs: Backoffs;
  /** The logs of the programs that are under way. */
  readonly programs: Map<string, ProgramEntry[]>;
  readonly guarding: GuardingAgents;
  readonly cancelled: boolean;
  /** Whom activities work for. */
  readonly scope: Scope;
  /** The same with the run's context, which only tools get. */
  readonly toolScope: Scope;
}
