/** `text` without `secret`. Servers and drivers quote what they were sent, and errors end up in history. */
export function redact(text: string, secret: string | undefined): string {
  return secret ? text.replaceAll(secret, '***').replaceAll(encodeURIComponent(secret), '***') : text;
}
