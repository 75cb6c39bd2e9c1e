import { writeFile } from 'node:fs/promises';
import type { Command } from 'commander';
import { configFilesHere } from '../config';
import { type ConfigFlags, jsonFlag } from '../options';
import { print, report } from '../output';

const FILE = 'perdure.config.ts';

const STARTER = `import { anthropic, type Config, defineAgent, defineTool } from 'perdure';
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
      // The key is read from ANTHROPIC_API_KEY.
      model: anthropic('claude-sonnet-5-6'),
      instructions: 'Answer briefly. Use your tools in place of guessing.',
      tools: [daysBetween],
    }),
  ],
} satisfies Config;
`;

export function define(command: Command): void {
  command.addOption(jsonFlag()).action(init);
}

async function init(flags: ConfigFlags): Promise<void> {
  const [existing] = configFilesHere();
  if (existing)
    throw new Error(`This folder already has ${existing}, which is left as it is. Edit it, or move it away first.`);
  await writeFile(FILE, STARTER, { flag: 'wx' });
  report(flags, { file: FILE }, () =>
    print(`Wrote ${FILE}. Try its tool, which needs no key:
  npx perdure call days_between '{"from": "2030-01-01", "to": "2030-03-01"}'
Then set ANTHROPIC_API_KEY and give the agent a task:
  npx perdure run "How many days are there from 1 January to 1 March 2030?"`),
  );
}
