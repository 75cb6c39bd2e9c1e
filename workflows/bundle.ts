// The workflows in the prebuilt bundle.
export { perdureBlobs } from './blobs';
export { perdureKey } from './keys/workflow';
export { perdureRun } from './run/workflow';

// The SDK takes and source-maps a stack for every promise, which would be half of the workflow's CPU time.
// The first two frames of those stacks are its own and need no mapping. A real error still shows where it arose.
Error.stackTraceLimit = 2;
