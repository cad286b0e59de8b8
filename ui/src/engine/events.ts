import type { Event } from '../generated/engine';

type Listener = (event: Event) => void;

const listeners = new Set<Listener>();

export function announce(event: Event): void {
  for (const listener of listeners) listener(event);
}

/** Gives the function that stops listening. */
export function listen(listener: Listener): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/**
 * Gives a reply with the events that came while it was awaited. Replies and events travel apart, so
 * those may be newer than the reply: applied after it, they leave the newest state either way.
 */
export async function withMissed<T>(reply: Promise<T>): Promise<[T, Event[]]> {
  const missed: Event[] = [];
  const stop = listen((event) => missed.push(event));
  try {
    return [await reply, missed];
  } finally {
    stop();
  }
}
