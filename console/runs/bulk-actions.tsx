import { useState } from 'preact/hooks';
import { count } from '../../util/count';
import { post, runPath } from '../api/request';
import { Dialog } from '../parts/dialog';

const AT_ONCE = 4;
const ORDERS = {
  cancel: {
    verb: 'Cancel',
    done: 'Cancelling',
    meaning: 'Whatever is in flight is aborted. A cancelled run keeps its work, and a message continues it.',
  },
  replan: {
    verb: 'Replan',
    done: 'Replanning',
    meaning: 'From its next turn, a run uses its agent as deployed now. One that failed or reached a limit goes on.',
  },
};

export type Order = keyof typeof ORDERS;

interface OrderProps {
  order: Order;
  ids: string[];
  /** Gets the runs that refused the order. */
  onDone?(left: string[]): void;
  onClose(): void;
}

/** Confirms an order and gives it to each run. One run's refusal does not stop the others. */
export function OrderDialog({ order, ids, onDone, onClose }: OrderProps) {
  const [targets, setTargets] = useState(ids);
  const { verb, done, meaning } = ORDERS[order];
  const runs = count(targets.length, 'run');
  const work = async () => {
    const refusals = new Map<string, string>();
    const queue = targets.values();
    const drain = async () => {
      for (const id of queue) await post(runPath(id, order)).catch(({ message }) => refusals.set(id, message));
    };
    await Promise.all(Array.from({ length: AT_ONCE }, drain));
    onDone?.([...refusals.keys()]);
    if (!refusals.size) return;
    setTargets([...refusals.keys()]);
    const reasons = Array.from(refusals, ([id, message]) => `${id}: ${message}`);
    throw new Error([`This failed for ${refusals.size} of ${runs}.`, ...reasons].join('\n'));
  };
  return (
    <Dialog
      title={`${verb} ${runs}?`}
      verb={`${verb} ${runs}`}
      done={`${done} ${runs}.`}
      isDangerous={order === 'cancel'}
      work={work}
      onClose={onClose}
    >
      <p class="muted">{meaning}</p>
    </Dialog>
  );
}

export function BulkActions({ selected, onSelect }: { selected: string[]; onSelect(ids: string[]): void }) {
  const [order, setOrder] = useState<Order>();
  return (
    <>
      {selected.length > 0 && (
        <div class="bulk" role="toolbar" aria-label="Selected runs">
          <strong>{selected.length} selected</strong>
          <button type="button" class="button" onClick={() => setOrder('replan')}>
            Replan
          </button>
          <button type="button" class="button" onClick={() => setOrder('cancel')}>
            Cancel
          </button>
          <button type="button" class="button plain" onClick={() => onSelect([])}>
            Deselect
          </button>
        </div>
      )}
      {order && <OrderDialog order={order} ids={selected} onDone={onSelect} onClose={() => setOrder(undefined)} />}
    </>
  );
}
