// `perdure/testing`: run real agents on a real Temporal server, with a scripted model.
export { type ReplayOptions, replayHistories } from '../worker';
export { saveHistories } from './histories';
export { type Rig, type RigRun, type RigRunOptions, startRig } from './rig';
export {
  type ScriptEntry,
  type ScriptedModel,
  type ScriptedModelOptions,
  type ScriptedRequest,
  type ScriptedStep,
  scriptedModel,
} from './scripted-model';
