export type { Model } from './models/model';
export { ModelError } from './models/model';
export type { Router } from './tools/routing/router';
export type { Tool, ToolContext, ToolSource } from './tools/tool';
export { ToolError } from './tools/tool-error';
