import { z } from 'zod';

/** Whole seconds since 1970. An ISO date with a zone converts to it. */
export function epochSeconds(): z.ZodInt {
  return z.int().meta({ format: 'unix-time', description: 'Seconds since 1970-01-01T00:00:00Z' });
}

/** Whole milliseconds since 1970. An ISO date with a zone converts to it. */
export function epochMillis(): z.ZodInt {
  return z.int().meta({ format: 'unix-time-ms', description: 'Milliseconds since 1970-01-01T00:00:00Z' });
}
