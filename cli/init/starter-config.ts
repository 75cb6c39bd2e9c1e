// The config that `perdure init` writes.

const starter = (
  provider: string,
  model: string,
): string => `import { ${provider}, type Config, defineAgent, defineTool } from 'perdure';
import { z } from 'zod';

const daysBetween = defineTool({
  name: 'days_between',
  description: 'Count the days from one date to another. The count is negative when "to" is the earlier date.',
  input: z.object({
    from: z.iso.date().describe('The first date, such as 2030-01-31.'),
    to: z.iso.date().describe('The second date.'),
  }),
  // A tool that must never run twice, such as a payment, says 'once'.
  effect: 'read',
  run: ({ from, to }) => ({ days: (Date.parse(to) - Date.parse(from)) / 86_400_000 }),
});

export default {
  agents: [
    defineAgent({
      name: 'assistant',
      ${model},
      instructions: 'Answer briefly. Use your tools in place of guessing.',
      tools: [daysBetween],
    }),
  ],
} satisfies Config;
`;

export function starterConfig({ local, model }: { local?: string; model?: string }): string {
  const quote = (text: string): string => `'${JSON.stringify(text).slice(1, -1).replaceAll("'", "\\'")}'`;
  const [provider, comment, args] = local
    ? [
        'openai',
        'Set contextWindow to the context size that the server was started with.',
        `${quote(model ?? 'local')}, { baseURL: ${quote(local)}, contextWindow: 8192 }`,
      ]
    : ['anthropic', 'The key is read from ANTHROPIC_API_KEY.', quote(model ?? 'claude-sonnet-5-6')];
  return starter(provider, `// ${comment}\n      model: ${provider}(${args})`);
}
