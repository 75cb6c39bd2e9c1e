// `perdure/testing`: run real agents on a real Temporal server, with a scripted model.
export { type ReplayOptions, replayHistories } from '../worker/replay-histories';
export { type CheckArgumentsOptions, type CheckedArguments, checkArguments } from './check-arguments';
export type { Fault } from './faults';
export { saveHistories } from './histories';
export type { RanCall } from './ran-calls';
export { type RecordedModel, type RecordedModelOptions, recordedModel } from './recorded-model';
export { type Rig, type RigRun, type RigRunOptions, startRig } from './rig';
export {
  type ScriptEntry,
  type ScriptedModel,
  type ScriptedModelOptions,
  type ScriptedRequest,
  type ScriptedStep,
  scriptedModel,
} from './scripted-model';
export type { WaitScript, WaitStep } from './wait-script';
