import { defineQuery, setHandler, workflowInfo } from '@temporalio/workflow';
import { takePage } from '../../contracts/rules/page';
import type { EventPage, Queries } from '../../contracts/wire/queries';
import { isOpen, noUsage } from '../../contracts/wire/run';
import type { RunOutput } from '../../contracts/wire/state';
import { type OpenWait, toApproval } from '../../contracts/wire/wait';
import { unknownOutcomes } from '../tree/settle';
import type { Run } from './run';
import { catalog, forkSnapshot, snapshot, stampOf } from './snapshot';

/** Answers queries from the first instant, before there is a run. `unopened` is the result when there never was one. */
export function serveQueries(view: { run?: Run; unopened?: RunOutput }): void {
  const openWaits = (): OpenWait[] => view.run?.waits.list() ?? [];
  const queries: Queries = {
    status() {
      const { run, unopened } = view;
      if (!run) return { status: unopened?.status ?? 'running', turns: 0, usage: noUsage() };
      const { usage, limits } = run.budget;
      const waits = run.waits.list().map(({ kind, tool, requestedAt }) => ({ kind, name: tool, since: requestedAt }));
      return {
        status: run.journal.phase,
        turns: run.turns.count,
        usage,
        limits,
        waitingOn: [...waits, ...run.backoffs].slice(0, 100),
      };
    },
    approvals: (from = 0) =>
      takePage(
        openWaits()
          .filter(({ kind }) => kind === 'approval')
          .map(toApproval),
        from,
      ),
    waits: (from = 0) => takePage(openWaits(), from),
    locate: (message) => ({ seq: view.run?.sent.locate(message) }),
    events: (after = 0) => eventPage(view, after),
    messages: (from = 0) =>
      view.run || view.unopened ? takePage(view.run?.conversation.messages ?? [], from) : undefined,
    program: ({ key, from }) => takePage(view.run?.programs.get(key) ?? [], from),
    catalog: (from = 0) => takePage(view.run ? catalog(view.run) : [], from),
    snapshot({ from, turn, mode } = { from: 0 }) {
      const { run } = view;
      const entries = !run ? [] : turn === undefined ? snapshot(run) : forkSnapshot(run, turn, mode);
      if (typeof entries === 'string') return { refused: entries };
      return { ...takePage(entries, from), stamp: run && turn !== undefined ? stampOf(run, turn) : undefined };
    },
    unknownOutcomes: ({ from, ended } = { from: 0 }) =>
      takePage(view.run ? unknownOutcomes(view.run, ended) : [], from),
  };
  for (const [name, handler] of Object.entries(queries)) setHandler(defineQuery<unknown, [unknown]>(name), handler);
}

function eventPage({ run, unopened }: { run?: Run; unopened?: RunOutput }, after: number): EventPage {
  const { runId: execution, runStartTime } = workflowInfo();
  if (!run) {
    if (!unopened) return { events: [], execution, ended: false };
    const { status, reason } = unopened;
    const end = { type: 'end', status, reason, seq: after + 1, at: runStartTime.getTime() } as const;
    return { events: [end], range: { first: end.seq, last: end.seq }, execution, ended: true };
  }
  const { events, seq: last, previous, phase } = run.journal;
  const first = last - events.length + 1;
  return {
    events: takePage(events, Math.max(0, after + 1 - first)).items,
    range: { first, last },
    execution,
    previous,
    ended: !isOpen(phase),
  };
}
