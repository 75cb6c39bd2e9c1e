// The figures as Markdown.
export const NAMES = {
  perdure: 'Perdure',
  floor: 'The floor',
  aiSdk: '@temporalio/ai-sdk',
  langGraph: 'LangGraph with SQLite',
};

export const fixed = (value, digits = 1) =>
  value === null ? 'n/a' : value.toLocaleString('en', { minimumFractionDigits: digits, maximumFractionDigits: digits });

const table = (head, rows) =>
  [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');

/** A row's figure with its target, and whether it meets it. */
const bound = (words, meets) => (value, limit, unit, digits) => [
  `${fixed(value, digits)}${unit}`,
  `${words} ${limit}${unit}`,
  meets(value, limit) ? 'met' : '**missed**',
];
const atMost = bound('at most', (value, limit) => value <= limit);
const atLeast = bound('at least', (value, limit) => value >= limit);
const under = bound('under', (value, limit) => value < limit);

function targets({ turn: { perdure, floor, aiSdk }, crowd, wait, start, kill }) {
  const waiting = `${fixed(wait.runs, 0)} runs waiting for approval`;
  return table(
    ['Measure', 'Measured', 'Target', 'Result'],
    [
      ['Time a turn, against the floor', ...atMost(perdure.ms / floor.ms, 1.25, '×', 2)],
      ['Faster than `@temporalio/ai-sdk`', ...atLeast(aiSdk.ms / perdure.ms, 2, '×', 2)],
      ['Less history than `@temporalio/ai-sdk`', ...atLeast(aiSdk.kib / perdure.kib, 30, '×', 1)],
      ['History a turn: events', ...atMost(perdure.events, 13.5, '', 2)],
      ['History a turn: size', ...atMost(perdure.kib, 7, ' KiB', 2)],
      [
        `Throughput of ${crowd.runs} runs, against the floor`,
        ...atLeast(crowd.floor.ms / crowd.perdure.ms, 0.7, '×', 2),
      ],
      [`${waiting}: the worker's peak memory`, ...under(wait.peakMegabytes, 500, ' MB', 0)],
      [`${waiting}: events added in ${wait.seconds} s`, ...atMost(wait.eventsAdded, 0, '', 0)],
      ['Worker ready', ...under(start.workerSeconds, 2, ' s', 2)],
      ['`perdure --help`', ...under(start.helpSeconds, 0.3, ' s', 2)],
      ['Kill to next turn, the slowest case', ...under(Math.max(...Object.values(kill).flat()), 12, ' s', 1)],
    ],
  );
}

const CPU = ['CPU ms: worker', 'server', 'mock model'];
const cpu = ({ workerCpu, serverCpu, mockCpu }) => [workerCpu, serverCpu, mockCpu].map((ms) => fixed(ms));
const range = (values) => `${fixed(Math.min(...values))} to ${fixed(Math.max(...values))}`;

function turn({ turn }) {
  return table(
    ['A turn of', 'ms', 'ms, over the rounds', 'Events', 'KiB stored', ...CPU],
    Object.entries(turn).map(([name, each]) => [
      NAMES[name].replace(/^@.*/, '`$&`'),
      fixed(each.ms),
      range(each.rounds),
      fixed(each.events),
      fixed(each.kib),
      ...cpu(each),
    ]),
  );
}

function crowd({ crowd }) {
  return table(
    [`${crowd.runs} runs of ${crowd.turns} turns`, 'Turns a second', 'Over the rounds', ...CPU],
    ['perdure', 'floor'].map((name) => [
      NAMES[name],
      fixed(1000 / crowd[name].ms),
      range(crowd[name].rounds.map((ms) => 1000 / ms)),
      ...cpu(crowd[name]),
    ]),
  );
}

function machine({ machine: { date, cpu, cores, memoryGib, node, server, loadBefore }, peers, seconds }) {
  const packages = ['@temporalio/ai-sdk', 'ai', 'langchain', '@langchain/langgraph'];
  return [
    `Measured on ${date}, in ${seconds} s: ${cores} cores (${cpu}), ${memoryGib} GiB, Linux, Temporal Server ${server}.`,
    `The load average was ${fixed(loadBefore)} at the start${loadBefore > cores / 2 ? ', so **other work shared the machine and slowed the times**' : ''}.`,
    `Perdure and the floor ran on Node ${node.slice(1)}, and the peers on Node ${peers.node.slice(1)}:`,
    `${packages.map((name) => `\`${name}\` ${peers[name]}`).join(', ')}.`,
  ].join('\n');
}

/** By the name of the markers that each goes between. */
export const SECTIONS = { machine, targets, turn, crowd };
