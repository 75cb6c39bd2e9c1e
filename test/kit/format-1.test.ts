// The first release made this recording, from a scripted model. Never record it again.
import { join } from 'node:path';
import { defineAgent } from 'perdure';
import { recordedModel } from 'perdure/testing';
import { pythonTool } from 'perdure/tools';
import { useRig } from '../support/runs';

const rig = useRig();

test('a recording of the first release plays, although a hint and a description have been reworded', async () => {
  const model = recordedModel(join(__dirname, 'format-1.recording.json'));
  const result = await rig.run(defineAgent({ name: 'agent', model, tools: [pythonTool()] }));
  expect(result).toMatchObject({ status: 'completed', turns: 2 });
});
