import { execFile } from 'node:child_process';
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { simpleParser } from 'mailparser';
import { startMockApi } from '../support/mock-api';
import { startSmtp } from '../support/smtp';

const inRoot = (path) => join(__dirname, '../..', path);
let cwd: string;
beforeEach(() => {
  cwd = mkdtempSync(join(tmpdir(), 'perdure-research-'));
});
afterEach(() => rmSync(cwd, { recursive: true, maxRetries: 10 }));

function node(args, env) {
  const { PATH, TEMPORAL_CLI, XDG_CACHE_HOME } = process.env;
  const options = {
    cwd,
    env: { PATH, TEMPORAL_CLI, XDG_CACHE_HOME, PERDURE_NO_DOWNLOAD: '1', ...env },
    timeout: 170_000,
  };
  return new Promise((resolve) => {
    const child = execFile(process.execPath, args, options, (_, stdout, stderr) =>
      resolve({ code: child.exitCode, stdout, stderr }),
    );
  });
}

async function outbox() {
  const folder = join(cwd, '.perdure/research/outbox');
  return Promise.all(readdirSync(folder).map((name) => simpleParser(readFileSync(join(folder, name)))));
}

describe('perdure call', () => {
  async function call(tool, input, env = {}) {
    const config = inRoot('examples/research/perdure.config.ts');
    const ended = await node(
      [inRoot('dist/cli/main.js'), 'call', tool, JSON.stringify(input), '--config', config],
      env,
    );
    expect(ended).toMatchObject({ code: 0 });
    return JSON.parse(ended.stdout);
  }
  const email = { to: 'api@kites.example', subject: 'Hello', body: 'A test.' };

  test('search_documents finds the page', async () => {
    const { results, mode } = await call('search_documents', { query: 'what does status 429 mean' });
    expect([results[0].source, mode]).toEqual(['api/refused-requests.md', 'bm25']);
  });

  test('search_documents with no index gives a labelled fallback', async () => {
    expect(await call('search_documents', { query: 'refill rate' }, { RESEARCH_INDEX: 'absent.db' })).toMatchObject({
      fallback: true,
      result: { results: [], total_found: 0 },
      last_error: expect.stringContaining('perdure index'),
    });
  });

  test('execute_python_code computes', async () => {
    const result = await call('execute_python_code', { code: 'print(round(1000 / 60, 3))' });
    expect(result).toMatchObject({ stdout: '16.667\n', exit_code: 0 });
  });

  test('search_database finds the rows', async () => {
    const { results } = await call('search_database', { query: "plan = 'scale'" });
    expect(results.map(({ company }) => company)).toEqual(['Sample Sprockets', 'Imaginary Kites']);
  });

  test('send_email delivers to the local outbox', async () => {
    const { message_id, status } = await call('send_email', email);
    expect(status).toBe('sent');
    expect(await outbox()).toMatchObject([{ messageId: message_id, to: { text: email.to }, subject: 'Hello' }]);
  });

  test('send_email uses the server in RESEARCH_SMTP_URL', async () => {
    const smtp = await startSmtp();
    await call('send_email', email, { RESEARCH_SMTP_URL: smtp.url, RESEARCH_FROM: 'me@example.org' }).finally(
      smtp.stop,
    );
    expect(smtp.received).toMatchObject([{ from: 'me@example.org', to: [email.to] }]);
  });
});

describe('npm start', () => {
  // The script's own words, in a folder where the test's runs are the only ones.
  const [program, script] = JSON.parse(readFileSync(inRoot('package.json'), 'utf8')).scripts.start.split(' ');
  const start = (args, env = {}) => node([inRoot(`node_modules/.bin/${program}`), inRoot(script), ...args], env);

  test('the demo survives its three faults and sends one email, never through a configured server', async () => {
    const smtp = await startSmtp();
    const ended = await start([], { RESEARCH_SMTP_URL: smtp.url }).finally(smtp.stop);
    expect(ended).toMatchObject({ code: 0, stderr: '' });
    expect(ended.stdout).toMatch(/SCRIPTED.*VALIDATION_FAILED.*kill -9.*451.*On attempt 2.*\/workflows\/demo-/s);
    expect(await outbox()).toMatchObject([
      { to: { text: 'api@kites.example' }, text: expect.stringMatching(/16\.67 tokens a second.* 200 requests/) },
    ]);
    expect(smtp.received).toEqual([]);
    const workers = [...ended.stdout.matchAll(/Worker (\d+) is starting/g)].map(([, pid]) => Number(pid));
    expect(new Set(workers).size).toBe(2);
    for (const pid of workers) expect(() => process.kill(pid, 0)).toThrow('ESRCH');
  }, 180_000);

  test('a task with no key names the key, and starts nothing', async () => {
    expect(await start(['Hello'])).toEqual({
      code: 1,
      stdout: '',
      stderr: expect.stringContaining('ANTHROPIC_API_KEY'),
    });
    expect(existsSync(join(cwd, '.perdure'))).toBe(false);
  });

  test('a task goes to Claude, with the four tools', async () => {
    const api = await startMockApi();
    const log = api.script('claude-sonnet-5-6', [
      { calls: [{ name: 'search_database', input: { query: "country = 'JP'" } }] },
      { text: 'One customer.' },
    ]);
    const task = 'Who is in "Japan"? $(not a command)';
    expect(await start([task], api.env).finally(api.close)).toMatchObject({ code: 0, stdout: 'One customer.\n' });
    expect(log.faults).toEqual([]);
    const { said, tools, results } = log.requests[1];
    expect(said).toEqual([task]);
    expect(tools).toEqual(
      expect.arrayContaining(['search_documents', 'execute_python_code', 'search_database', 'send_email']),
    );
    expect(results[0].json.results).toMatchObject([{ company: 'Fictional Ferries' }]);
  });
});
