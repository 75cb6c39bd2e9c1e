const KEY = /^[A-Za-z0-9-]{1,200}(\/[A-Za-z0-9-]{1,200})*$/;
const MAX_LENGTH = 512;

export const isKey = (key: string): boolean => key.length <= MAX_LENGTH && KEY.test(key);

/** With no dots and no empty parts, a key cannot name anything outside its store. */
export function checkKey(key: string): string {
  if (isKey(key)) return key;
  throw new Error(
    `${JSON.stringify(key.slice(0, 80))} is not a blob key. Use up to ${MAX_LENGTH} characters: ` +
      'parts of 1 to 200 letters, digits and "-", joined by "/".',
  );
}
