import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { condaForge, EXE, findProgram } from '../../worker/server/find-program';
import { freePort } from '../../worker/server/ports';
import { fetchModel } from './fetch-model';

export const CONTEXT_WINDOW = 8192;

export interface LocalModel {
  name: string;
  /** For `openai(name, { baseURL })`. */
  baseURL: string;
  stop(): Promise<void>;
}

/** Serves a small open model on loopback, until `stop` or until this process exits. It first installs what is missing. */
export async function startLocalModel(wantedPort?: number): Promise<LocalModel> {
  const program = await findLlamaServer();
  const { name, path, template } = await fetchModel(program);
  const port = wantedPort ?? (await freePort());
  const args = ['--model', path, '--alias', name, '--host', '127.0.0.1', '--port', `${port}`, '--no-webui'];
  args.push('--ctx-size', `${CONTEXT_WINDOW}`, '--parallel', '1', '--jinja');
  if (template) args.push('--chat-template-file', template);

  console.error(`Starting ${name} with llama.cpp...`);
  const { PATH, SystemRoot, LD_LIBRARY_PATH } = process.env;
  const child = spawn(program, args, {
    env: { PATH, SystemRoot, LD_LIBRARY_PATH },
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  process.once('exit', () => child.kill('SIGKILL'));
  let log = '';
  child.stderr.on('data', (text) => {
    log = (log + text).slice(-1500);
  });
  const exited = once(child, 'close');
  // Its own word, since another server on the port would answer a request too.
  for (; !/server is listening/.test(log); await sleep(100))
    if (child.exitCode !== null || child.signalCode) throw new Error(`llama-server stopped. Its log ends:\n${log}`);
  return {
    name,
    baseURL: `http://127.0.0.1:${port}/v1`,
    async stop() {
      child.kill('SIGKILL');
      await exited;
    },
  };
}

function findLlamaServer(): Promise<string> {
  const isMac = process.platform === 'darwin';
  const llamaServer = {
    title: 'llama-server',
    command: 'llama-server',
    variable: 'LLAMA_SERVER',
    installAs: 'llama.cpp-9222',
    inside: join(EXE ? 'Library' : '', 'bin', `llama-server${EXE}`),
    // Left to itself, conda may choose a build that brings gigabytes of CUDA.
    sources: condaForge(isMac ? 'llama.cpp=9222' : 'llama.cpp=9222=cpu*'),
    remedies: ['Install llama.cpp, as with `brew install llama.cpp`, or install micromamba and try again.'],
  };
  return findProgram(llamaServer, console.error);
}
