// Starting workers is what costs time, so the runs of a file share one fleet and are struck by the same kill.
import { join } from 'node:path';
import { type Fleet, startFleet } from '../support/fleet';
import { call, hang } from '../support/runs';
import { until } from '../support/until';

export const use = (tool, id) => call(tool, { id });

export function useStage() {
  const parts = new Map();
  const stage = { fleet: undefined as Fleet, cast, play };

  /**
   * Scripts the model for a task. A step may be a function. `answers` gives, by `tool id` or `tool.hook id`, what
   * happens on each visit in turn; later visits get 'ok'.
   */
  function cast(task, steps, answers = {}) {
    const part = {
      steps,
      answers,
      requests: [],
      visits: [],
      turnsAsked: () => part.requests.map(({ turn }) => turn + 1),
      visited: () => part.visits.map(({ what, args }) => `${what} ${args.id}`),
      reaches: (place) => until(() => part.visited().includes(place), `${task} to reach ${place}`),
      /** The outcomes that the model read last. */
      read: () => part.requests.at(-1).results.map(({ json, text }) => json ?? text),
    };
    parts.set(task, part);
    return part;
  }

  async function play(agent, task, steps, answers = {}, options = {}) {
    const part = cast(task, steps, answers);
    return Object.assign(part, { run: await stage.fleet.client.start(agent, { id: task, task, ...options }) });
  }

  function model(request) {
    const { requests, steps } = parts.get(request.said[0]);
    requests.push(request);
    const step = steps[request.turn];
    return typeof step === 'function' ? step(request) : step;
  }

  function host(visit) {
    // A check is told no run, so it goes to the part that expects it.
    const place = `${visit.what} ${visit.args.id}`;
    const part = parts.get(visit.runId) ?? [...parts.values()].find(({ answers }) => answers[place]);
    part.visits.push(visit);
    return (part.answers[place]?.shift() ?? (() => 'ok'))();
  }

  beforeAll(async () => {
    stage.fleet = await startFleet({ config: join(__dirname, 'config.mjs'), model, host, args: ['--grace', '5s'] });
  });
  afterEach(() => expect(stage.fleet.model.faults).toEqual([]));
  afterAll(() => stage.fleet.close());
  return stage;
}

/** A step that is never answered the first time. */
export function hangsFirst(step) {
  let asked = 0;
  return () => (asked++ ? step : hang());
}

/** An answer that waits until the test calls `release`. */
export function held(value) {
  let release: () => void;
  const released = new Promise((resolve) => {
    release = () => resolve(value);
  });
  return Object.assign(() => released, { release });
}
