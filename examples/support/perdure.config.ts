// The model is scripted. For a real one, pass anthropic('claude-sonnet-5-6') or any other in its place.
import type { Config } from 'perdure';
import { supportAgent } from './agent';
import { model } from './scripted-model';

export default { agents: [supportAgent(model)] } satisfies Config;
