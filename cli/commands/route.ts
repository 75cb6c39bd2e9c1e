import { type Command, Option } from 'commander';
import { clip } from '../../contracts/rules/text';
import type { ToolSummary } from '../../contracts/wire/plan';
import { type EvalQuery, evaluateRouter, lexicalRouter, type Router, readCatalog, readEvalFile } from '../../index';
import { count } from '../../util/count';
import { chooseAgent } from '../config';
import { describeAgents } from '../describe-agents';
import { agentFlag, type ConfigFlags, configFlag, jsonFlag, wholeNumber } from '../options';
import { note, oneLine, print, printTable, report } from '../output';

interface Flags extends ConfigFlags {
  agent?: string;
  catalog?: string;
  eval?: string;
  top?: number;
}

interface Routing {
  router: Router;
  /** Without those that are `pinned`, which a run offers whatever the router says. */
  tools: readonly ToolSummary[];
  pinned: string[];
  k: number;
}

export function define(command: Command): void {
  command
    .argument('[query]', 'a task to rank the tools for')
    .option('--eval <file>', 'measure recall on queries with the tools that each needs')
    .option('--top <k>', "how many tools to offer (default: the agent's, else 10)", wholeNumber(1))
    .addOption(new Option('--catalog <file>', "a JSON list of tools, in place of the agent's"))
    .addOption(agentFlag())
    .addOption(configFlag())
    .addOption(jsonFlag())
    .action(route);
}

async function route(query: string | undefined, flags: Flags, command: Command): Promise<void> {
  if (!query?.trim() === (flags.eval === undefined)) command.error('error: Give either a query or --eval.');
  const file = flags.eval === undefined ? undefined : await readEvalFile(flags.eval);
  const routing = await routingFor(flags, flags.catalog === undefined ? file?.tools : await readCatalog(flags.catalog));
  await (file ? evaluate(routing, file.queries, flags) : rank(routing, query ?? '', flags));
}

/** Tools from a file get the default router, unless an agent or a config is named too. */
async function routingFor(flags: Flags, given: ToolSummary[] | undefined): Promise<Routing> {
  if (given && !flags.agent && !flags.config)
    return { router: lexicalRouter(), tools: given, pinned: [], k: flags.top ?? 10 };
  const { listed, all } = await describeAgents(flags);
  const agent = chooseAgent(
    (flags.agent ? all : listed).map((each) => each.agent),
    flags.agent,
  );
  const { router = lexicalRouter(), k = 10, pinned = [] } = typeof agent.routing === 'object' ? agent.routing : {};
  const tools = given ?? all.find((each) => each.agent === agent)?.tools ?? [];
  return { router, tools: tools.filter(({ name }) => !pinned.includes(name)), pinned, k: flags.top ?? k };
}

async function rank({ router, tools, pinned, k }: Routing, query: string, flags: Flags): Promise<void> {
  const ranked = await router.rank(query, tools, k);
  report(flags, { ranked, pinned }, () => {
    const about = (name: string): string =>
      clip(oneLine(tools.find((tool) => tool.name === name)?.description ?? ''), 80);
    if (ranked.length)
      printTable(
        ['RANK', 'TOOL', 'DESCRIPTION'],
        ranked.map((name, index) => [index + 1, name, about(name)]),
      );
    else note("No tool fits. Put the query's words in a tool's description.");
    if (pinned.length) print(`Always offered: ${pinned.join(', ')}`);
  });
}

async function evaluate({ router, tools, pinned, k }: Routing, all: EvalQuery[], flags: Flags): Promise<void> {
  const queries = all
    .map(({ query, gold }) => ({ query, gold: gold.filter((name) => !pinned.includes(name)) }))
    .filter(({ gold }) => gold.length);
  if (queries.length < all.length)
    note(`Left out: ${count(all.length - queries.length, 'query', 'queries')} for pinned tools alone.`);
  const evaluation = await evaluateRouter(
    router,
    tools,
    queries,
    [1, 5, k].filter((each) => each <= k),
  );
  report(flags, evaluation, () => {
    for (const { query, missed, ranked } of evaluation.misses) {
      print(`Missed ${missed.join(', ')} for: ${clip(oneLine(query), 200)}`, 'yellow');
      print(`  Offered: ${ranked.join(', ') || 'nothing'}`);
    }
    print(`${count(evaluation.queries, 'query', 'queries')} over ${count(tools.length, 'tool')}`, 'bold');
    for (const { k, recall } of evaluation.recall) print(`Recall at ${k}: ${(100 * recall).toFixed(1)}%`);
  });
}
