export type Redact = (text: string) => string;

/** Hides secrets, also as JSON or a URL spells them. Servers quote what they were sent, and errors end up in history. */
export function redactor(secrets: readonly (string | undefined)[], mark = '[redacted]'): Redact {
  const forms = secrets
    .flatMap((secret) =>
      secret ? [secret, JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret.toWellFormed())] : [],
    )
    .sort((a, b) => b.length - a.length);
  if (!forms.length) return (text) => text;
  const pattern = new RegExp(forms.map((form) => form.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')).join('|'), 'g');
  return (text) => text.replace(pattern, mark);
}
