// The updates that end waits. A refusal by a validator leaves no trace in history.

import { ApplicationFailure, defineUpdate, setHandler } from '@temporalio/workflow';
import { faultInAnswer, faultInDecision, faultInDelivery } from '../../contracts/rules/decision';
import { HISTORY, MAX } from '../../contracts/rules/sizes';
import { clip } from '../../contracts/rules/text';
import { UPDATES } from '../../contracts/wire/names';
import type { ApproveRequest, DecisionReceipt, DenyRequest } from '../../contracts/wire/run';
import type { AnswerRequest, DeliveredEvent, WaitKind } from '../../contracts/wire/wait';
import { historyExceeds } from '../temporal/history';
import type { Decision } from './approvals';
import type { Sent } from './call-waits';
import type { Deliveries } from './deliveries';
import { stale, type Waits } from './waits';

const NO_ROOM = 'The run has no room in its history until its next turn.';

function refuseIf(reason: string | false | undefined, type = 'DecisionRefused'): void {
  if (reason) throw ApplicationFailure.nonRetryable(reason, type);
}

export function serveDecisions(waits: Waits): void {
  const assertOpen = (id: unknown, kind?: WaitKind): void => {
    const found = waits.list().find((wait) => wait.id === id);
    refuseIf(!found && stale(kind).reason);
    refuseIf(kind && found?.kind !== kind && `That wait is no ${kind}: its kind is ${found?.kind}.`);
  };
  const validator = (request: ApproveRequest | DenyRequest): void => {
    refuseIf(faultInDecision(request));
    assertOpen(request.id, 'approval');
    const isEdit = 'input' in request && Boolean(request.input);
    refuseIf(isEdit && historyExceeds(HISTORY.full) && `${NO_ROOM} Approve or deny the call as it is.`);
  };
  setHandler(
    defineUpdate<DecisionReceipt, [ApproveRequest]>(UPDATES.approve),
    async ({ id, by, input }) => waits.answer(id, { approved: true, by, input } satisfies Decision),
    {
      validator,
      description: 'Lets a call run. Input: {"id": "…", "by": "your name"}, and "input" to change its arguments.',
    },
  );
  setHandler(
    defineUpdate<DecisionReceipt, [DenyRequest]>(UPDATES.deny),
    ({ id, by, reason }) =>
      waits.answer(id, { approved: false, by, reason: reason && clip(reason, MAX.errorChars) } satisfies Decision),
    { validator, description: 'Refuses a call. Input: {"id": "…", "by": "your name", "reason": "…"}' },
  );
  setHandler(
    defineUpdate<DecisionReceipt, [AnswerRequest]>(UPDATES.answer),
    ({ id, text, by }) => waits.answer(id, { text, by } satisfies Sent),
    {
      validator(request) {
        refuseIf(faultInAnswer(request));
        assertOpen(request.id, 'question');
      },
      description: 'Answers a question. Input: {"id": "…", "text": "…", "by": "your name"}',
    },
  );
  setHandler(defineUpdate<DecisionReceipt, [{ id: string }]>(UPDATES.expire), ({ id }) => waits.expire(id), {
    validator: (request) => assertOpen(request?.id),
    description: 'Ends a wait as if its time had run out. Input: {"id": "…"}',
  });
}

/** From the first instant of an execution, since work elsewhere may end before the run has loaded. */
export function serveDeliveries(deliveries: Deliveries): void {
  setHandler(defineUpdate<DecisionReceipt, [DeliveredEvent]>(UPDATES.deliver), (event) => deliveries.take(event), {
    validator(event) {
      refuseIf(faultInDelivery(event));
      refuseIf(deliveries.isRepeat(event) && 'That event was already delivered.', 'Repeated');
      refuseIf(deliveries.whyFull(event) || (historyExceeds(HISTORY.full) && NO_ROOM));
    },
    description: 'Gives a call the result that it waits for. Input: {"name": "…", "value": …}',
  });
}
