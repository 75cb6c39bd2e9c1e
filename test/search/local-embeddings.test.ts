// The model itself is run by bench/embeddings.mjs, since these tests download nothing.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { localEmbeddings } from '../../tools/search/local-embeddings';

test('a blank model is refused', () => {
  expect(() => localEmbeddings({ model: ' ' })).toThrow(/name on Hugging Face/);
});

test('a folder that holds no model is named, with the remedy', () => {
  const code = `require('perdure').localEmbeddings({ model: process.argv[1] }).embed(['a']).catch((e) => console.log(e.message))`;
  const env = { HF_ENDPOINT: 'http://127.0.0.1:1' };
  const printed = execFileSync(process.execPath, ['-e', code, __dirname], {
    cwd: join(__dirname, '../..'),
    env,
    encoding: 'utf8',
  });
  expect(printed).toMatch(/search could not be loaded.*give the model's folder/s);
});
