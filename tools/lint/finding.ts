import type { Tool } from '../tool';
import type { CatalogTool } from './read-catalog';

export type Severity = 'error' | 'warning' | 'info';

export const LINT_RULES = [
  'missing-description',
  'vague-description',
  'undescribed-parameter',
  'unbounded-input',
  'overlapping-tools',
  'token-cost',
  'retried-write',
  'invalid-schema',
] as const;

export interface Finding<Rule extends string = string> {
  rule: Rule;
  severity: Severity;
  tool: string;
  message: string;
  fix: string;
}

export type LintFinding = Finding<(typeof LINT_RULES)[number]>;

/** A finding before it is told which tool it is about. */
export type LintFault = Omit<LintFinding, 'tool'>;

export type LintedTool = Tool | CatalogTool;

/** Up to five items, and a count of the rest. */
export function some(items: readonly string[], separator = ', '): string {
  return items.slice(0, 5).join(separator) + (items.length > 5 ? `${separator}and ${items.length - 5} more` : '');
}
