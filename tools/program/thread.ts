// The worker thread that runs one step of a program in QuickJS, compiled to WebAssembly.

import { parentPort, workerData } from 'node:worker_threads';
import type { QuickJSHandle } from 'quickjs-emscripten';
import { PROGRAM } from '../../contracts/rules/sizes';
import { PRELUDE } from './prelude';
import { loadSandbox, TOO_MUCH_OUTPUT, TOO_MUCH_TIME } from './sandbox';

export interface SandboxJob {
  code: string;
  seed: number;
  at: number;
  /** The answers to each batch of calls so far, as JSON. */
  batches: { at: number; json: string }[];
}

/** With neither `json` nor `fault`, the program has not ended. */
export interface SandboxState {
  json?: string;
  fault?: { message: string; stack?: string };
  logs: string;
  calls: { tool: string; json: string }[];
  /** The stack of the last of `calls`. */
  lastCall?: string;
  /** The failures of calls that the program did not await. */
  unheard?: { tool: string; error: string }[];
}

const PAGE_BYTES = 65_536;
const STACK_BYTES = 512 * 1024;

async function step({ code, seed, at, batches }: SandboxJob): Promise<SandboxState> {
  const { newQuickJSWASMModule, newVariant, RELEASE_SYNC } = loadSandbox();
  // QuickJS's own limit on memory does not hold for many small pieces.
  const { Memory } = Reflect.get(globalThis, 'WebAssembly');
  const wasmMemory = new Memory({ initial: 256, maximum: PROGRAM.memoryBytes / PAGE_BYTES });
  const runtime = (await newQuickJSWASMModule(newVariant(RELEASE_SYNC, { wasmMemory }))).newRuntime();
  runtime.setMaxStackSize(STACK_BYTES);
  // No handle is disposed, since the whole thread is.
  const vm = runtime.newContext();
  const setUp = vm.unwrapResult(vm.evalCode(PRELUDE, 'prelude'));
  const driver = vm.unwrapResult(
    vm.callFunction(setUp, vm.undefined, vm.newNumber(seed), vm.newNumber(PROGRAM.logChars)),
  );
  const call = (name: string, argument?: QuickJSHandle): QuickJSHandle => {
    const result = vm.unwrapResult(vm.callMethod(driver, name, argument ? [argument] : []));
    vm.unwrapResult(runtime.executePendingJobs());
    return result;
  };
  const deadline = performance.now() + PROGRAM.ms;
  let isLate = false;
  runtime.setInterruptHandler(() => {
    isLate = performance.now() > deadline;
    return isLate;
  });
  try {
    call('setClock', vm.newNumber(at));
    // On the code's first line, so that line numbers are the model's own.
    call('start', vm.unwrapResult(vm.evalCode(`(async () => {${code}\n})`, 'program')));
    for (const batch of batches) {
      call('setClock', vm.newNumber(batch.at));
      call('answer', vm.newString(batch.json));
    }
  } catch (error) {
    if (!isLate) throw error;
  }
  runtime.removeInterruptHandler();
  const state = vm.getString(call('state'));
  if (!state) throw new Error('out of memory');
  if (state.length > 3 * PROGRAM.outputBytes) throw new Error(TOO_MUCH_OUTPUT);
  const read: SandboxState = JSON.parse(state);
  // With no room for an error, QuickJS throws null.
  if (read.fault?.message === 'null' && wasmMemory.buffer.byteLength > 0.8 * PROGRAM.memoryBytes)
    return { ...read, fault: { message: 'InternalError: out of memory' } };
  // With no line, since QuickJS knows only that of the last function call.
  return isLate ? { ...read, fault: { message: TOO_MUCH_TIME } } : read;
}

step(workerData as SandboxJob)
  .catch((error: Error): SandboxState => {
    const { name = error.name, message = error.message, stack = '' } = Object(error.cause) as Partial<Error>;
    return { fault: { message: `${name}: ${message}`, stack }, logs: '', calls: [] };
  })
  .then((state) => parentPort?.postMessage(state))
  .catch(() => process.exit(1));
