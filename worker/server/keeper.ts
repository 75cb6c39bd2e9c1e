// A detached process that runs one folder's server for as long as anyone is connected to it.
// The system closes a user's connection however that user ends, so the count of users is always true.

import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { connect, createServer, Socket } from 'node:net';
import { type Greeting, LOOPBACK } from '../../temporal/find-server';
import { claim, newSocketPath } from '../../temporal/keeper-claims';
import { databaseFile, launch, logFile, type Settings, whenReady } from './launch.js';
import { choosePorts, rememberPorts } from './ports.js';

const START_LIMIT_MS = 90_000;
const STOP_GRACE_MS = 3000;

const settings: Settings = JSON.parse(process.argv[2] ?? '');
const users = new Set<Socket>();
const door = createServer({ allowHalfOpen: true }, admit);
let server: ChildProcess | undefined;
let closing = false;

const greeting = start().catch((error: Error): Greeting => ({ error: error.message }));
// The process that started this one is the first user.
admit(new Socket({ fd: 3, allowHalfOpen: true }));
process.on('SIGTERM', close).on('SIGINT', close);
// Removes the socket's file.
process.on('exit', () => door.close());

async function start(): Promise<Greeting> {
  const socketPath = newSocketPath();
  await once(door.listen(socketPath), 'listening');
  if (!(await claim(settings.dir, socketPath))) process.exit();
  const tooSlow = new Promise<never>((_, reject) => {
    const message = `It was not ready after ${START_LIMIT_MS / 1000} s. See ${logFile(settings)}.`;
    setTimeout(() => reject(new Error(message)), START_LIMIT_MS);
  });
  return Promise.race([startOnFreePorts(3), tooSlow]);
}

async function startOnFreePorts(tries: number): Promise<Greeting> {
  const ports = await choosePorts(settings.dir, settings);
  const isNew = !existsSync(databaseFile(settings));
  server = launch(settings, ports);
  try {
    await whenReady(server, settings, ports, isNew);
  } catch (error) {
    // Another program can take a port before the server binds it. The loss of an internal one shows only as a panic.
    if (hasExited(server) && tries > 1 && !closing) return startOnFreePorts(tries - 1);
    throw error;
  }
  if (hasExited(server)) process.exit();
  server.once('exit', () => process.exit());
  rememberPorts(settings.dir, ports);
  return { ...ports, pid: server.pid as number, codecEndpoint: settings.codecEndpoint };
}

function admit(user: Socket): void {
  users.add(user);
  const leave = async (): Promise<void> => {
    users.delete(user);
    // A server stopped while it creates its database would leave half of one.
    await greeting;
    // The last user's connection closes only with this process, which tells it that the server is gone.
    if (users.size === 0) close();
    else user.destroy();
  };
  user.on('end', leave).on('error', leave).resume();
  void greeting.then(confirm).then((said) => {
    if (closing) return;
    if (said) user.write(`${JSON.stringify(said)}\n`);
    else return leave();
  });
}

/** A server killed a moment ago still seems to run, but no longer sends the frame that opens HTTP/2. */
async function confirm(said: Greeting): Promise<Greeting | undefined> {
  if ('error' in said) return said;
  const probe = connect(said.port, LOOPBACK);
  const silent = { error: `Process ${said.pid} holds its database and does not answer. End it, and try again.` };
  return new Promise<Greeting | undefined>((resolve) => {
    probe.once('data', () => resolve(said)).setTimeout(START_LIMIT_MS, () => resolve(silent));
    probe.on('error', () => {}).once('close', () => resolve(undefined));
  }).finally(() => probe.destroy());
}

function close(): void {
  if (closing) return;
  closing = true;
  if (!server || hasExited(server)) process.exit();
  server.once('exit', () => process.exit());
  server.kill('SIGTERM');
  setTimeout(() => server?.kill('SIGKILL'), STOP_GRACE_MS);
}

function hasExited(child: ChildProcess): boolean {
  return child.exitCode !== null || child.signalCode !== null;
}
