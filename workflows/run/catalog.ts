import type { Plan, PlannedTool } from '../../contracts/wire/plan';
import type { Part } from './part';

/** The run's plan, apart from its tools. */
export class PinnedPlan implements Part<'plan'> {
  readonly key = 'plan';

  constructor(public value: Plan) {}

  load(plan: Plan): void {
    this.value = plan;
  }

  save(): Plan[] {
    return [this.value];
  }

  fork(): Plan[] {
    return this.save();
  }
}

/** The plan's tools, by name. */
export class PinnedTools extends Map<string, PlannedTool> implements Part<'tool'> {
  readonly key = 'tool';

  load(tool: PlannedTool): void {
    this.set(tool.name, tool);
  }

  save(): PlannedTool[] {
    return [...this.values()];
  }

  fork(): PlannedTool[] {
    return this.save();
  }
}
