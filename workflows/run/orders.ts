import { patched } from '@temporalio/workflow';
import type { Order, Settlement } from '../../contracts/wire/state';
import type { Part } from './part';

/** What people have asked of the run, apart from messages and limits, and it has not yet done. */
export class Orders implements Part<'order'> {
  readonly key = 'order';
  replan = false;
  readonly settlements: Settlement[] = [];
  /** What the model is to be told when it is next asked. */
  readonly notes: string[] = [];
  private onSettlement: (() => void) | undefined;

  /**
   * Whether an execution of revision 1 must roll over, so that a later revision carries these out. Workers of the first
   * release ignore orders, so here alone a marker may turn true in mid-execution.
   */
  needUpgrade(revision: number): boolean {
    return revision === 1 && (this.replan || this.settlements.length > 0) && patched('orders');
  }

  /** Calls `listener` now, and as each settlement arrives. */
  listen(listener: () => void): void {
    this.onSettlement = listener;
    listener();
  }

  noteReplanned(): void {
    this.replan = false;
  }

  take(kind: 'notes'): string[];
  take(kind: 'settlements'): Settlement[];
  take(kind: 'notes' | 'settlements'): unknown[] {
    return this[kind].splice(0);
  }

  load(order: Order): void {
    if ('replan' in order) this.replan = true;
    else if ('note' in order) this.notes.push(order.note);
    else {
      this.settlements.push(order.settle);
      this.onSettlement?.();
    }
  }

  save(): Order[] {
    return [
      ...(this.replan ? [{ replan: true } as const] : []),
      ...this.settlements.map((settle) => ({ settle })),
      ...this.notes.map((note) => ({ note })),
    ];
  }

  /** A fork inherits the ledger, and so what people have said of it. */
  fork(): Order[] {
    return this.save().filter((order) => !('replan' in order));
  }
}
