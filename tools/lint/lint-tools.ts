import { jsonBytes } from '../../contracts/rules/json';
import { messageOf } from '../../contracts/rules/text';
import { refuseUnknownSettings } from '../../util/options';
import type { Tool } from '../tool';
import { LINT_RULES, type LintedTool, type LintFault, type LintFinding } from './finding';
import { lintDescription } from './lint-description';
import { lintOverlap } from './lint-overlap';
import { lintParameters } from './lint-parameters';
import { lintRetries } from './lint-retries';
import { lintTypes } from './lint-types';
import type { CatalogTool } from './read-catalog';

const BYTES_PER_TOKEN = 4;
const COSTLY_TOKENS = 1000;
const SEVERITIES = ['error', 'warning', 'info'];

export interface LintReport {
  /** The gravest first. */
  findings: LintFinding[];
  /** The dearest first. An estimate is a quarter of the definition's bytes as JSON: no tokenizer is used. */
  costs: { tool: string; estimatedTokens: number }[];
}

/** Audits one agent's tools, or a catalog from `readCatalog`. `ignore` holds entries like `rule` or `rule:tool`. */
export function lintTools(
  tools: readonly (Tool | CatalogTool)[],
  options: { ignore?: readonly string[] } = {},
): LintReport {
  refuseUnknownSettings(options, ['ignore'], 'lintTools');
  const { ignore = [] } = options;
  const unknown = ignore.find((entry) => !LINT_RULES.some((rule) => rule === entry.split(':')[0]));
  if (unknown !== undefined) throw new Error(`Cannot ignore "${unknown}". The rules are ${LINT_RULES.join(', ')}.`);
  return {
    findings: [...tools.flatMap(lintTool), ...lintOverlap(tools)]
      .filter(({ rule, tool }) => !ignore.includes(rule) && !ignore.includes(`${rule}:${tool}`))
      .sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity)),
    costs: tools
      .map((tool) => ({ tool: tool.name, estimatedTokens: estimateTokens(tool) }))
      .sort((a, b) => b.estimatedTokens - a.estimatedTokens),
  };
}

function lintTool(tool: LintedTool): LintFinding[] {
  try {
    const faults = [lintDescription, lintTypes, lintParameters, lintRetries, lintCost].flatMap((lint) => [
      ...lint(tool),
    ]);
    return faults.map(({ rule, severity, message, fix }) => ({ rule, severity, tool: tool.name, message, fix }));
  } catch (cause) {
    throw new Error(`Cannot lint ${tool.name}: ${messageOf(cause)}.`, { cause });
  }
}

function* lintCost(tool: LintedTool): Generator<LintFault> {
  const tokens = estimateTokens(tool);
  if (tokens > COSTLY_TOKENS)
    yield {
      rule: 'token-cost',
      severity: 'warning',
      message: `Its definition adds an estimated ${tokens} tokens to every request that offers it.`,
      fix: 'Shorten its descriptions, move long lists into a lookup tool, or split it so that routing can leave parts out.',
    };
}

function estimateTokens({ name, description, inputSchema }: LintedTool): number {
  return Math.ceil(jsonBytes({ name, description, inputSchema }) / BYTES_PER_TOKEN);
}
