import fc from 'fast-check';
import { advanceKey } from '../../contracts/rules/shared-key';
import { startSimulation } from './simulation';
import { world } from './world';

const { Ledger } = require('../../workflows/tree/ledger');

const KEYS = ['shared a', 'shared b', 'own'];
const BEHAVIOURS = ['answers', 'declines', 'is lost', 'loses its answer', 'is slow', 'never starts'];
const weighted = (weights) =>
  fc.constantFrom(...Object.entries(weights).flatMap(([name, weight]) => Array(weight).fill(name)));

const command = fc.record({
  action: weighted({ call: 8, crash: 2, cancel: 1, reconcile: 1, fork: 1, rollover: 2, outage: 1 }),
  run: fc.nat(5),
  key: fc.constantFrom(...KEYS),
  behaviour: fc.constantFrom(...BEHAVIOURS),
  ticks: fc.array(fc.nat(20), { maxLength: 14 }),
});

async function drain() {
  for (let ticks = 0; await world.tick(); ticks++) if (ticks > 5000) throw new Error('A call waits for ever.');
}

const holds = (advance = advanceKey) =>
  fc.assert(
    fc.asyncProperty(fc.array(command, { minLength: 5, maxLength: 30, size: 'max' }), async (commands) => {
      const { runs, actions, newRun } = startSimulation(advance);
      for (const { action, run, key, behaviour, ticks } of commands) {
        if (action === 'outage') world.isDown = !world.isDown;
        else actions[action](runs[run % runs.length], key, behaviour);
        await new Promise(setImmediate);
        for (const choice of ticks) await world.tick(choice);
      }
      await drain();

      // No key stays blocked: once the other system answers, a new run gets each action done, or its result.
      world.isDown = false;
      const last = KEYS.slice(0, 2).map((key) => actions.call(newRun(), key, 'answers'));
      await new Promise(setImmediate);
      await drain();
      for (const { key, outcome } of last) {
        const effects = world.effects.filter((effect) => effect.key === key);
        expect(effects.map(({ idempotencyKey }) => idempotencyKey)).toEqual([outcome.result]);
      }
      for (const { known } of runs)
        expect(known.filter((call) => call.key === 'own' && world.effects.includes(call)).length).toBeLessThan(2);
      for (const call of world.calls.filter(({ outcome }) => outcome)) {
        const { error, result } = call.outcome;
        if (error?.effect === 'none') expect(world.effects).not.toContain(call);
        if (!error) expect(world.effects.find(({ idempotencyKey }) => idempotencyKey === result).key).toBe(call.key);
      }
    }),
    { seed: 1, numRuns: 500, endOnFailure: true },
  );

afterEach(() => jest.restoreAllMocks());

test('in any order of claims, crashes, cancels, reconciles, forks and rollovers, an action happens once', () =>
  holds());

const misread = (type, as) => (key, news) => advanceKey(key, news.type === type ? { ...news, type: as } : news);

test.each([
  ['frees the key of a holder that ended in mid-call', misread('abandoned', 'freed')],
  ['frees the key of an unknown outcome', misread('unknown', 'freed')],
  ['never frees the key of a holder that has ended', misread('abandoned', 'nothing')],
  ['takes news of an earlier holder', (key, news) => advanceKey(key, { ...news, of: key.record.idempotencyKey })],
])('the property fails for a key that %s', (_, advance) => expect(holds(advance)).rejects.toThrow('Property failed'));

test.each(['save', 'fork'])('the property fails for a ledger whose %s drops unknown outcomes', (method) => {
  jest.spyOn(Ledger.prototype, method).mockImplementation(function () {
    return this.records.filter(({ state }) => state === 'applied');
  });
  return expect(holds()).rejects.toThrow('Property failed');
});
