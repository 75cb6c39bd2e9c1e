export { type AskToolOptions, askTool } from './ask-tool';
export { type DatabaseSearchToolOptions, databaseSearchTool } from './database/database-search-tool';
export {
  type IndexOptions,
  type IndexProgress,
  type IndexReport,
  type IndexWarning,
  indexDocuments,
  type SkippedFile,
} from './documents/index-documents';
export { type DocumentSearchToolOptions, documentSearchTool } from './documents/search-tool';
export { type EmailToolOptions, emailTool } from './email/email-tool';
export { type PythonToolOptions, pythonTool } from './python/python-tool';
export { type SleepToolOptions, sleepTool } from './sleep-tool';
