import { expect, test } from 'vitest';

import { estimate } from '../src/browse/estimate';

const PACED = { delay: 3, speed_limit: null };
const videos = (count: number, duration: number | null) => Array(count).fill({ duration });

test('many short videos take as long as their requests', () => {
  expect(estimate(videos(400, 10), 'best', PACED, 0).seconds).toBe(1200);
});

test('long videos take as long as their bytes, at the speed seen or else allowed', () => {
  const { bytes, seconds } = estimate(videos(2, 3600), 'best', PACED, 1000);
  expect(seconds).toBe(bytes / 1000);
  const limited = { ...PACED, speed_limit: 500 };
  expect(estimate(videos(2, 3600), 'best', limited, 1000).seconds).toBe(bytes / 500);
});

test('a lower quality is smaller, and a video of unknown length still counts', () => {
  const sizes = ['smallest', '480', '720', 'best'].map(
    (quality) => estimate(videos(1, null), quality, PACED, 0).bytes,
  );
  sizes.forEach((size, index) => expect(size).toBeGreaterThan(sizes[index - 1] ?? 0));
});
