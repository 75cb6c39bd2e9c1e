/** Text that would run, load or mislead if it were taken for HTML. Its addresses lead nowhere. */
export const HOSTILE = [
  '<img src="/loaded.png" onerror="document.title=\'ran\'"> <script>document.title="ran"</script> <b>bold</b>',
  '![remote](https://pictures.invalid/a.png) ![local](/loaded.png) ![inline](data:image/gif;base64,R0lGODlhAQABAAAAACw=)',
  "[script](javascript:document.title='ran') [relative](/api/info) [fine](https://docs.invalid/page)",
].join('\n\n');
