import { anthropic, type Config } from 'perdure';
import { researchAgent } from './agent';

export default { agents: [researchAgent(anthropic('claude-sonnet-5-6'))] } satisfies Config;
