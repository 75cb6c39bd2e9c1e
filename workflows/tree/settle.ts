import { clip } from '../../contracts/rules/text';
import { settledByPerson } from '../../contracts/rules/wording';
import type { Queries } from '../../contracts/wire/queries';
import { settled } from '../calls/layers/write-ahead';
import type { Run } from '../run/run';

/** The calls that a person can settle. */
export function unknownOutcomes(
  { ledger, orders }: Run,
  ended?: boolean,
): ReturnType<Queries['unknownOutcomes']>['items'] {
  return ledger
    .unknown(ended)
    .map(({ idempotencyKey: id, run, tool, detail, shared }) => ({
      id,
      run,
      tool: tool.name,
      input: detail?.input,
      shared,
    }))
    .filter(({ id }) => !orders.settlements.some((settlement) => settlement.id === id));
}

/** Writes people's word on unknown outcomes into the ledger. A word on a call that is settled already changes nothing. */
export function applySettlements({ orders, ledger, journal }: Run): void {
  for (const settlement of orders.take('settlements')) {
    const { id, applied, result = null, by } = settlement;
    const record = ledger.unknown().find(({ idempotencyKey }) => idempotencyKey === id);
    if (!record) continue;
    const tool = record.tool.name;
    ledger.put(settled(record, applied ? { result } : undefined));
    journal.record({ type: 'reconciliation', id, tool, applied, by: by && clip(String(by), 200) });
    orders.load({ note: settledByPerson(tool, record.detail?.input, settlement) });
  }
}
