// `perdure/client`: start, watch and steer runs. It loads none of the worker's native code.
export type { Message } from '../contracts/conversation';
export type { LimitOptions } from '../contracts/limits';
export type { RunProgress } from '../contracts/queries';
export type { Approval, RunEvent, RunPhase, RunResult, RunStatus, Usage } from '../contracts/run';
export { type EncryptionOptions, encryption, encryptionFromEnv } from '../temporal/encryption';
export type { ApprovalsOptions } from './approvals';
export { type Client, createClient, type StartOptions } from './client';
export { type CodecServerOptions, startCodecServer } from './codec-server';
export type { EventOptions } from './events';
export { ClientError, type ClientErrorCode, type ClientOptions } from './link';
export type { ForkOptions, RunHandle } from './run-handle';
export type { ListOptions, RunInfo } from './run-info';
export type { ScheduleInfo, ScheduleOptions } from './schedules';
