import { setFlagsFromString } from 'node:v8';

/** For a process that lives long. By default V8 lets a heap grow to four times what is in use before it collects. */
export function keepHeapSmall(): void {
  setFlagsFromString('--heap-growing-percent=40');
}
