import { readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { toContent } from '../../tools/result/content';
import { png } from '../tools/pictures';
import { failure, open, tempFolder } from './servers';

const official = (name, ...args) => ({
  command: process.execPath,
  args: [join(__dirname, '../../node_modules/@modelcontextprotocol', name, 'dist/index.js'), ...args],
});

test('the filesystem server writes, reads and refuses through the contract', async () => {
  const folder = realpathSync(tempFolder());
  const files = await open({ ...official('server-filesystem', folder), name: 'fs', prefix: undefined });
  expect(files.warnings).toEqual([]);
  const effects = ['fs_read_text_file', 'fs_write_file', 'fs_move_file'].map((name) => files.tool(name).policy.effect);
  expect(effects).toEqual(['read', 'idempotent', 'once']);

  const path = join(folder, 'notes.txt');
  await files.call('fs_write_file', { path, content: 'one\ntwo' });
  await files.call('fs_edit_file', { path, edits: '[{"oldText":"one","newText":"1"}]', dryRun: 'false' });
  expect(readFileSync(path, 'utf8')).toBe('1\ntwo');
  const head = await files.call('fs_read_text_file', { path, head: '1', tail: null });
  expect(head).toEqual({ content: '1' });

  const invalid = await files.tool('fs_edit_file').parseInput({ path, edits: [{ oldText: 'a', regex: true }] });
  expect(invalid.errors.map(({ field }) => field)).toEqual(['edits.0.regex', 'edits.0.newText']);
  const missing = await failure(files.call('fs_read_text_file', { path: join(folder, 'absent') }));
  expect(missing).toMatchObject({ name: 'ToolError', retryable: false, message: expect.stringContaining('ENOENT') });

  writeFileSync(join(folder, 'dot.png'), png());
  const { result, images } = toContent(await files.call('fs_read_media_file', { path: join(folder, 'dot.png') }));
  expect(images).toEqual([{ mediaType: 'image/png', data: png().toString('base64') }]);
  expect(JSON.stringify(result)).not.toContain(images[0].data);
});

test('the reference server gives text, data and images, for the allowed tools alone', async () => {
  const allow = ['get-structured-content', 'get-sum', 'get-tiny-image'];
  const server = await open({ ...official('server-everything', 'stdio'), allow });
  expect(server.names).toEqual(allow);
  expect(await server.call('get-sum', { a: '2', b: 3 })).toContain('5');
  expect(await server.call('get-structured-content', { location: 'Chicago' })).toHaveProperty('temperature');
  expect(toContent(await server.call('get-tiny-image')).images).toHaveLength(1);
});
