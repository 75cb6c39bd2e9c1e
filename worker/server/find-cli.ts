import { join } from 'node:path';
import { refuseUnknownSettings } from '../../util/options';
import { condaForge, EXE, findProgram, type ProgramSource } from './find-program';

export interface FindCliOptions {
  /** `false`, like PERDURE_NO_DOWNLOAD=1, forbids the download from Temporal's site. conda-forge is still tried. */
  download?: boolean;
  /** Told what is being installed. By default that goes to stderr. */
  log?: (line: string) => void;
}

const VERSION = '1.7.0';

/**
 * The path of Temporal's CLI, which holds the embedded server. It is the first of:
 *
 * - the path in TEMPORAL_CLI, or `temporal` on PATH;
 * - Perdure's own copy, in `~/.cache/perdure` or under XDG_CACHE_HOME;
 * - version 1.7.0 from conda-forge (about 600 MB on disk), if `micromamba`, `mamba` or `conda` is on PATH;
 * - version 1.7.0 from Temporal's download site, through its SDK, which checks no checksum. This has not been run.
 */
export async function findTemporalCli(options: FindCliOptions = {}): Promise<string> {
  refuseUnknownSettings(options, ['download', 'log'], 'findTemporalCli');
  const { download = true, log = console.error } = options;
  const mayDownload = download && process.env.PERDURE_NO_DOWNLOAD !== '1';
  const conda = condaForge(`temporalio-cli=${VERSION}`, join('bin', `temporal${EXE}`));
  const cli = {
    title: "Temporal's CLI",
    command: 'temporal',
    variable: 'TEMPORAL_CLI',
    installAs: `temporal-${VERSION}${EXE}`,
    sources: [...conda, ...(mayDownload ? [temporalSite] : [])],
    remedies: [
      ...(mayDownload ? [] : ['Downloading it is switched off.']),
      'Install it with `brew install temporal`, or unpack it from https://docs.temporal.io/cli and set TEMPORAL_CLI.',
      'It runs the embedded server. Or run a server another way, such as `docker compose up`, and set TEMPORAL_ADDRESS.',
    ],
  };
  return findProgram(cli, log);
}

const temporalSite: ProgramSource = {
  name: "Temporal's download site",
  async fetch(folder) {
    // The SDK downloads only on the way to starting a server.
    const { TestWorkflowEnvironment } = require('@temporalio/testing') as typeof import('@temporalio/testing');
    const executable = { type: 'cached-download', downloadDir: folder, version: `v${VERSION}` } as const;
    const server = await TestWorkflowEnvironment.createLocal({
      server: { executable, ip: '127.0.0.1', startupTimeout: '60s' },
    });
    await server.teardown();
    return join(folder, `temporal-v${VERSION}${EXE}`);
  },
};
