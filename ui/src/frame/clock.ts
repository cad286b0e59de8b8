import { createSubscriber } from 'svelte/reactivity';

/** The time, for a view that is redrawn this often. No timer runs while nothing shows it. */
function clock(everyMs: number): () => number {
  const subscribe = createSubscriber((update) => {
    const timer = setInterval(update, everyMs);
    return () => clearInterval(timer);
  });
  return () => {
    subscribe();
    return Date.now();
  };
}

export const nowBySeconds = clock(500);
export const nowByMinutes = clock(20_000);
