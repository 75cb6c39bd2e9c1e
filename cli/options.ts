// The flags that several commands share.

import { type Command, InvalidArgumentError, Option } from 'commander';
import { toMs } from '../contracts/rules/duration';
import { isJsonObject, type Json, type JsonObject } from '../contracts/rules/json';
import type { Labels } from '../contracts/rules/labels';
import type { LimitOptions } from '../contracts/rules/limits';
import { messageOf } from '../contracts/rules/text';
import { DEFAULT_TASK_QUEUE } from '../contracts/wire/names';

export interface ConfigFlags {
  config?: string;
  envFile?: string;
  json?: boolean;
}

export interface ServerFlags extends ConfigFlags {
  address?: string;
  taskQueue?: string;
}

export interface TaskFlags extends LimitOptions {
  file?: string;
  agent?: string;
  context?: JsonObject;
  attach?: string[];
  history?: string;
  label?: Labels;
  priority?: number;
  fairnessKey?: string;
}

export const configFlag = (): Option => new Option('--config <file>', 'the config (default: perdure.config.*)');
export const jsonFlag = (): Option => new Option('--json', 'print JSON');
export const agentFlag = (): Option => new Option('--agent <name>', 'the agent, if the config has several');
export const addressFlag = (): Option =>
  new Option('--address <host:port>', "Temporal (default: TEMPORAL_ADDRESS, else this folder's server)");
export const queueFlag = (): Option =>
  new Option('--task-queue <name>', 'the task queue').argParser(notBlank).default(DEFAULT_TASK_QUEUE);
export const replanFlag = (): Option => new Option('--replan', 'use the agent as it is deployed now');
export const contextFlag = (): Option =>
  new Option('--context <json>', 'an object that reaches tools and never the model').argParser(jsonObject);

export const attachFlag = (): Option =>
  new Option('--attach <file>', 'an image or a PDF; may be repeated').argParser<string[]>(repeatable);
export const labelFlag = (description: string): Option =>
  new Option('--label <name=value>', `${description}; may be repeated`).argParser(label);
export const byFlag = (): Option =>
  new Option('--by <name>', "who decides (default: the system's user name)").argParser(notBlank);

export function withServerFlags(command: Command): Command {
  return command.addOption(addressFlag()).addOption(configFlag()).addOption(jsonFlag());
}

export function withLimitFlags(command: Command): Command {
  return command
    .option('--turns <n>', 'limit on model replies', wholeNumber(1))
    .option('--tokens <n>', 'limit on tokens', wholeNumber(1))
    .option('--dollars <amount>', 'limit on cost', amount)
    .option('--tool-calls <n>', 'limit on tool calls', wholeNumber(1))
    .option('--time <duration>', 'limit on the time for which the run is open', duration);
}

export function withTaskFlags(command: Command): Command {
  command
    .argument('[task]', 'what to do (default: standard input)')
    .option('--file <path>', 'read the task from a UTF-8 file')
    .addOption(agentFlag())
    .addOption(contextFlag())
    .addOption(attachFlag())
    .option('--history <path>', 'a JSON file of earlier messages: [{"role": "user", "text": "…"}]')
    .addOption(labelFlag('a label to find the run by'))
    .option('--priority <n>', 'from 1, which goes first, to 5', wholeNumber(1, 5))
    .option('--fairness-key <key>', 'runs with different keys get turns in fair shares', notBlank);
  return withLimitFlags(command);
}

export function withOwnRunFlags(command: Command): Command {
  command
    .option('--id <id>', 'the id of the new run, or of the run to go on with', notBlank)
    .option('--task-queue <name>', "share a queue with other workers (default: one of the run's own)", notBlank);
  return withServerFlags(command);
}

export function withDecisionFlags(command: Command): Command {
  command
    .argument('<run>', "the run's id")
    .argument('<approval>', 'its id, from "perdure approvals"')
    .addOption(byFlag());
  return withServerFlags(command);
}

export function limitsOf({ turns, tokens, dollars, toolCalls, time }: LimitOptions): LimitOptions | undefined {
  const limits = { turns, tokens, dollars, toolCalls, time };
  return Object.values(limits).some((limit) => limit !== undefined) ? limits : undefined;
}

export function wholeNumber(min: number, max: number = Number.MAX_SAFE_INTEGER): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    const range = max === Number.MAX_SAFE_INTEGER ? `of ${min} or more` : `from ${min} to ${max}`;
    throw new InvalidArgumentError(`Give a whole number ${range}.`);
  };
}

export const port = wholeNumber(0, 65_535);

function amount(text: string): number {
  if (/^\d*\.?\d+$/.test(text) && Number(text) > 0) return Number(text);
  throw new InvalidArgumentError('Give an amount above 0, such as 2.50.');
}

export function duration(text: string): number {
  try {
    return toMs(text, 'It');
  } catch {
    throw new InvalidArgumentError('Give a number with its unit, such as 30s, 5m, 2h or 7d.');
  }
}

export function jsonObject(text: string): JsonObject {
  try {
    const value: unknown = JSON.parse(text);
    if (isJsonObject(value)) return value;
    throw new Error('This is not an object');
  } catch (error) {
    throw new InvalidArgumentError(`${messageOf(error)}. Give a JSON object, such as {"key": "value"}.`);
  }
}

/** An unset shell variable would otherwise pass for a name. */
export function notBlank(text: string): string {
  if (text.trim()) return text;
  throw new InvalidArgumentError('It must not be blank.');
}

export function repeatable(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** In a wrapper, since commander reads `null` as no value. */
export function jsonValue(text: string): { value: Json } {
  try {
    return { value: JSON.parse(text) as Json };
  } catch (error) {
    throw new InvalidArgumentError(`${messageOf(error)}. Give JSON, with text in double quotes.`);
  }
}

function label(text: string, earlier: Labels = {}): Labels {
  const [, name, value = ''] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (name === undefined) throw new InvalidArgumentError('Give a name and a value, such as tenant=north.');
  if (Object.hasOwn(earlier, name)) throw new InvalidArgumentError(`A run has one value for ${name}. Give it once.`);
  return { ...earlier, [name]: value };
}
