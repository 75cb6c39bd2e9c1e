// The figures as Markdown.
export const NAMES = {
  perdure: 'Perdure',
  quick: 'Perdure, quick tool',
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
  `${words} ${limit.toLocaleString('en')}${unit}`,
  meets(value, limit) ? 'met' : '**missed**',
];
const atMost = bound('at most', (value, limit) => value <= limit);
const atLeast = bound('at least', (value, limit) => value >= limit);
const under = bound('under', (value, limit) => value < limit);

function targets({ turn: { perdure, quick, floor, aiSdk }, crowd, slow, idle, streams, load, pause, start, kill }) {
  const watched = [slow.oneProcess, slow.redis];
  const added = (field) => Math.max(...watched.map((each) => each[field])) - slow.perdure[field];
  const slowestKill = (isOnce) =>
    Math.max(...Object.entries(kill).flatMap(([kind, seconds]) => (kind.includes('once') === isOnce ? seconds : [])));
  const loaded = `${load.runs} runs of ${load.turns} slow turns`;
  return table(
    ['Measure', 'Measured', 'Target', 'Result'],
    [
      ['Time a turn, against the floor', ...atMost(perdure.ms / floor.ms, 1.25, '×', 2)],
      ['The same with a `quick` tool', ...atMost(quick.ms / floor.ms, 0.95, '×', 2)],
      ['Speed with a `quick` tool, against `@temporalio/ai-sdk`', ...atLeast(aiSdk.ms / quick.ms, 2, '×', 2)],
      ['Less history than `@temporalio/ai-sdk`', ...atLeast(aiSdk.kib / perdure.kib, 30, '×', 1)],
      [
        `Throughput of ${crowd.runs} runs, against the floor`,
        ...atLeast(crowd.floor.ms / crowd.perdure.ms, 0.8, '×', 2),
      ],
      ['Actions for a slow turn', ...atMost(slow.perdure.actions, 6, '', 1)],
      [`Actions that ${slow.watchers} watchers add to it`, ...atMost(added('actions'), 4, '', 1)],
      ['History events that they add', ...atMost(added('events'), 0, '', 0)],
      [`Actions for watching a waiting run for ${idle.seconds} s`, ...atMost(idle.actions, 0, '', 0)],
      ['Model to HTTP client, one process', ...under(slow.oneProcess.medianMs, 50, ' ms', 0)],
      ['The same in two, with Redis', ...under(slow.redis.medianMs, 50, ' ms', 0)],
      [
        `${fixed(streams.streams, 0)} streams of ${streams.runs} runs: server memory`,
        ...under(streams.peakMegabytes, 400, ' MB', 0),
      ],
      [`${loaded}: time, against the model's`, ...atMost(load.ratio, 3, '×', 2)],
      ['Their attempts that timed out', ...atMost(load.timedOut, 0, '', 0)],
      ["Their worker's memory", ...under(load.peakMegabytes, 1000, ' MB', 0)],
      ['Kill to next turn', ...atMost(slowestKill(false), 13, ' s', 1)],
      ['The same in a `once` tool', ...atMost(slowestKill(true), 20, ' s', 1)],
      ['Pause that a worker survives', ...atLeast(pause.survivedSeconds, 3, ' s', 0)],
      ['Worker ready', ...under(start.workerSeconds, 2, ' s', 2)],
      ['`perdure --help`', ...under(start.helpSeconds, 0.3, ' s', 2)],
    ],
  );
}

const CPU = ['CPU ms: worker', 'server', 'mock model'];
const cpu = ({ workerCpu, serverCpu, mockCpu }) => [workerCpu, serverCpu, mockCpu].map((ms) => fixed(ms));
const range = (values) => `${fixed(Math.min(...values))} to ${fixed(Math.max(...values))}`;

function turn({ turn, slow }) {
  return table(
    ['A turn of', 'ms', 'Range', 'Actions', 'Actions, slow turn', 'Events', 'KiB stored', ...CPU],
    Object.entries(turn).map(([name, each]) => [
      NAMES[name].replace(/^@.*/, '`$&`'),
      fixed(each.ms),
      range(each.rounds),
      fixed(each.actions),
      fixed(slow[name]?.actions ?? null),
      fixed(each.events),
      fixed(each.kib),
      ...cpu(each),
    ]),
  );
}

function crowd({ crowd }) {
  return table(
    [`${crowd.runs} runs of ${crowd.turns} turns`, 'Turns a second', 'Range', ...CPU],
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
