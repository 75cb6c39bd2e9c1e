import { proxyActivities } from '@temporalio/workflow';
import { runAgent } from 'perdure/workflow';

export interface Ticket {
  id: string;
  text: string;
}

export interface Activities {
  fileTicket(id: string, team: string): Promise<void>;
}

const { fileTicket } = proxyActivities<Activities>({ startToCloseTimeout: '1 minute' });

/** An ordinary Temporal workflow, one of whose steps is an agent. */
export async function routeTicket({ id, text }: Ticket, agentQueue?: string): Promise<string> {
  const run = await runAgent<{ team: string }>('triage', {
    id: `triage-${id}`,
    task: text,
    taskQueue: agentQueue,
    limits: { turns: 5 },
  });
  // Only a completed run has an output. If this workflow was cancelled, the next step throws.
  const team = run.output?.team ?? 'front-desk';
  await fileTicket(id, team);
  return team;
}
