import { anthropic, defineAgent } from 'perdure';
import { z } from 'zod';

export const triage = defineAgent({
  name: 'triage',
  model: anthropic('claude-sonnet-5-6'),
  instructions: 'Choose the team that should handle this support ticket.',
  output: z.object({ team: z.enum(['billing', 'shipping', 'accounts']) }),
});

export default { agents: [triage] };
