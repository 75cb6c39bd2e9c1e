/**
 * JavaScript that runs inside the sandbox, and evaluates to the functions by which the host drives a program. The
 * sandbox is given no function of the host's: everything crosses as JSON text.
 */
export const PRELUDE: string = `(seed, logChars) => {
  const { parse, stringify } = JSON;
  const RealDate = Date;
  let now = 0, logs = '', waiting = [], failed = [], ending;
  // JSON would show these as empty.
  const listed = (_, value) => (value instanceof Map || value instanceof Set ? [...value] : value);
  const show = (value) => {
    try {
      return typeof value !== 'object' || value instanceof Error ? String(value) : stringify(value, listed);
    } catch {
      return String(value);
    }
  };
  const log = (...values) => {
    if (logs.length <= logChars) logs += values.map(show).join(' ').slice(0, logChars + 1) + '\\n';
  };
  globalThis.console = { log, info: log, warn: log, error: log, debug: log };

  // The clock and the dice are the same each time that the program is run.
  globalThis.Date = new Proxy(RealDate, {
    apply: () => new RealDate(now).toString(),
    construct: (_, args, kind) => Reflect.construct(RealDate, args.length ? args : [now], kind),
  });
  RealDate.now = () => now;
  RealDate.prototype.constructor = Date;
  Math.random = () => {
    seed = (seed + 0x6d2b79f5) | 0;
    let mixed = Math.imul(seed ^ (seed >>> 15), seed | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };

  const caller = (tool) => (input = {}) => {
    // Made here, so that it has the line of the call.
    const call = { tool, error: new Error() };
    const promise = new Promise((resolve, reject) => waiting.push(Object.assign(call, { json: stringify(input) ?? 'null', resolve, reject })));
    // Both await and then read this.
    return Object.defineProperty(promise, 'constructor', { get: () => ((call.isAwaited = true), Promise) });
  };
  globalThis.tools = new Proxy({}, { get: (_, name) => (typeof name === 'string' && name !== 'then' && name !== 'toJSON' ? caller(name) : undefined) });

  const fail = (error) => {
    ending = { fault: { message: show(error) ?? 'undefined', stack: String(error?.stack ?? '') } };
  };
  return {
    setClock(at) {
      now = at;
    },
    start(program) {
      program().then((value) => (ending = { json: stringify(value, listed) ?? 'null' })).catch(fail);
    },
    answer(json) {
      const [calls, answers] = [waiting, parse(json)];
      if (stringify(calls.map(({ tool }) => tool)) !== stringify(answers.map(({ tool }) => tool)))
        throw new Error('The program made other calls when it was resumed.');
      waiting = [];
      answers.forEach(({ result, error }, index) => {
        const call = calls[index];
        if (!error) return call.resolve(result);
        call.isLate = Boolean(ending);
        failed.push(call);
        const cause = error.last_error ?? error.reason ?? (error.field_errors && stringify(error.field_errors)) ?? '';
        call.reject(Object.assign(call.error, error, { name: error.error, message: (error.message + ' ' + cause).trim() }));
      });
    },
    state: () => stringify({
      ...ending,
      logs,
      calls: waiting.map(({ tool, json }) => ({ tool, json })),
      lastCall: waiting.at(-1)?.error.stack,
      unheard: failed.flatMap(({ tool, error, isAwaited, isLate }) => (isAwaited && !isLate ? [] : { tool, error: String(error) })),
    }),
  };
}`;
