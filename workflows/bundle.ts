// The workflows in the prebuilt bundle.
export { perdureRun } from './perdure-run';
