export type { Model } from './models/model';
export { ModelError } from './models/model';
export { defineTool, type ToolDefinition } from './tools/define-tool';
export { type Image, image, imageSchema } from './tools/image';
export type { Router } from './tools/routing/router';
export { epochMillis, epochSeconds } from './tools/schema/epoch';
export type { Tool, ToolContext, ToolSource } from './tools/tool';
export { ToolError } from './tools/tool-error';
