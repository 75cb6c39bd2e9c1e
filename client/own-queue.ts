const OWN_QUEUE = 'perdure-run/';

/** The queue of a run that `perdure run` began. Its worker takes no other run, so stopping it harms none. */
export const ownQueue = (id: string): string => OWN_QUEUE + id;
export const isOwnQueue = (taskQueue: string): boolean => taskQueue.startsWith(OWN_QUEUE);
