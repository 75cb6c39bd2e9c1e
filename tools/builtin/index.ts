export {
  type IndexOptions,
  type IndexProgress,
  type IndexReport,
  indexDocuments,
  type SkippedFile,
} from './documents/index-documents';
export { type DocumentSearchOptions, documentSearchTool } from './documents/search-tool';
