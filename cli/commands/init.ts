import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { configFilesIn } from '../../util/find-project';
import { dockerFiles } from '../init/docker-files';
import { starterConfig } from '../init/starter-config';
import { type ConfigFlags, jsonFlag, notBlank } from '../options';
import { print, report, warn } from '../output';

const FILE = 'perdure.config.ts';

const LOCAL_SERVER = 'http://127.0.0.1:8080/v1';

interface Flags extends ConfigFlags {
  local?: string;
  model?: string;
  docker?: boolean;
}

export function define(command: Command): void {
  const local = new Option('--local [url]', 'use a server of your own, such as llama.cpp, Ollama or vLLM');
  command
    .addOption(local.preset(LOCAL_SERVER).argParser(address))
    .option('--model <id>', "the model's id", notBlank)
    .option('--docker', 'write a Dockerfile and a compose file for this repository')
    .addOption(jsonFlag())
    .action(init);
}

function address(text: string): string {
  if (/^https?:\/\//.test(text) && URL.canParse(text)) return text;
  throw new InvalidArgumentError(`Give the server's address, such as ${LOCAL_SERVER}.`);
}

async function init(flags: Flags): Promise<void> {
  const [existing] = configFilesIn('.');
  if (existing && !flags.docker)
    throw new Error(`This folder already has ${existing}, which is left as it is. Edit it, or move it away first.`);
  const docker = flags.docker ? dockerFiles(existing ?? FILE) : undefined;
  const files = { ...(existing ? {} : { [FILE]: starterConfig(flags) }), ...docker?.files };
  const taken = Object.keys(files).filter((name) => existsSync(name));
  if (taken.length)
    throw new Error(`This folder already has ${taken.join(', ')}, so nothing was written. Move that away first.`);
  for (const [name, text] of Object.entries(files)) {
    await mkdir(dirname(name), { recursive: true });
    await writeFile(name, text, { flag: 'wx' });
  }
  const next = flags.local
    ? `install the package openai, start the server at ${flags.local},`
    : 'set ANTHROPIC_API_KEY';
  report(flags, { file: existing ?? FILE, docker: docker && Object.keys(docker.files) }, () => {
    if (!existing)
      print(`Wrote ${FILE}. Try its tool, which needs no key:
  npx perdure call days_between '{"from": "2030-01-01", "to": "2030-03-01"}'
Then ${next} and give the agent a task:
  npx perdure run "How many days are there from 1 January to 1 March 2030?"`);
    if (docker)
      print(`Wrote ${Object.keys(docker.files).join(', ')}.
Start Temporal, a worker and the console with:
  ${docker.command}`);
  });
  for (const warning of docker?.warnings ?? []) warn(warning);
}
