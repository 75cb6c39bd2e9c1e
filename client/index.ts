// `perdure/client`: start, watch and steer runs. It loads none of the worker's native code.

export type { Labels } from '../contracts/rules/labels';
export type { LimitOptions } from '../contracts/rules/limits';
export type { Message } from '../contracts/wire/conversation';
export type { RunProgress } from '../contracts/wire/queries';
export type {
  Approval,
  RunEvent,
  RunPhase,
  RunResult,
  RunStatus,
  UnknownOutcome,
  Usage,
  WaitingOn,
} from '../contracts/wire/run';
export type { DeliveryStatus, OpenWait, WaitKind } from '../contracts/wire/wait';
export { type EncryptionOptions, encryption, encryptionFromEnv } from '../temporal/encryption';
export { redisChannel } from '../temporal/redis-channel';
export type { ApprovalsOptions } from './approvals';
export type { Attachment, MessageInput } from './attachments';
export { type Client, createClient, type StartOptions } from './client';
export { type CodecServerOptions, startCodecServer } from './codec-server';
export type { DeleteOptions, Deletion } from './delete-run';
export type { EventOptions } from './events';
export type { ForkOptions } from './fork';
export { ClientError, type ClientErrorCode, type ClientOptions } from './link';
export type { ListOptions } from './list-runs';
export type { WaitsOptions, WaitsPage } from './list-waits';
export type { RunHandle, SendOptions, SendReceipt } from './run-handle';
export type { RunInfo } from './run-info';
export type { ScheduleInfo, ScheduleOptions } from './schedules';
export type { TaskOptions } from './start';
export type { ReconcileOptions } from './unknown-outcomes';
