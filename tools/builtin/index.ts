export { type DatabaseSearchToolOptions, databaseSearchTool } from './database/database-search-tool';
export {
  type IndexOptions,
  type IndexProgress,
  type IndexReport,
  indexDocuments,
  type SkippedFile,
} from './documents/index-documents';
export { type DocumentSearchToolOptions, documentSearchTool } from './documents/search-tool';
export { type EmailToolOptions, emailTool } from './email/email-tool';
export { type PythonToolOptions, pythonTool } from './python/python-tool';
