import { uuid4, workflowInfo } from '@temporalio/workflow';
import { fingerprint } from '../../contracts/rules/text';

/**
 * An id in the form of a UUID, the same on every replay. From revision 2 it depends only on the execution and on
 * `place`, such as a turn and an index, so that no change to other code can shift it.
 */
export function idFor(revision: number, ...place: (string | number)[]): string {
  if (revision === 1) return uuid4();
  // Unlike the execution's own id, this one survives a reset.
  const execution = workflowInfo().firstExecutionRunId;
  const print = fingerprint(JSON.stringify([execution, ...place]));
  const [a = '', b = ''] = [print.slice(0, 7), print.slice(7)].map((half) =>
    Number.parseInt(half, 36).toString(16).padStart(8, '0'),
  );
  return `${a}-${b.slice(0, 4)}-4${b.slice(5)}-${execution.slice(-17)}`;
}
