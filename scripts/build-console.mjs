// Bundles console/ into the static files that the server sends, with the licences of the libraries in them.
import { copyFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const root = fileURLToPath(new URL('..', import.meta.url));
const outdir = join(root, 'dist/console');

export async function buildConsole() {
  rmSync(outdir, { recursive: true, force: true });
  const { metafile } = await build({
    absWorkingDir: root,
    entryPoints: ['console/main.tsx', 'console/app.css'],
    entryNames: 'app',
    outdir,
    bundle: true,
    minify: true,
    format: 'esm',
    target: ['chrome123', 'firefox120', 'safari17.5'],
    // Other settings would write each library's path into the bundle.
    legalComments: 'inline',
    banner: { js: '/*! The licences of the bundled libraries are in licenses.txt, beside this file. */' },
    metafile: true,
  });
  copyFileSync(join(root, 'console/index.html'), join(outdir, 'index.html'));
  const folders = Object.keys(metafile.inputs).flatMap(
    (path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? [],
  );
  const licences = [...new Set(folders)].map((folder) => licenceOf(join(root, folder)));
  writeFileSync(join(outdir, 'licenses.txt'), licences.sort().join('\n\n'));
}

function licenceOf(folder) {
  const { name, version } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const file = readdirSync(folder).find((file) => /^licen[cs]e/i.test(file));
  if (!file) throw new Error(`The console bundles ${name}, which has no licence file.`);
  return `== ${name} ${version} ==\n\n${readFileSync(join(folder, file), 'utf8').trim()}\n`;
}
