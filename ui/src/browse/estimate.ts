import type { Quality, Settings, Video } from '../generated/engine';

/** Listings give no sizes, so they are guessed from these bytes a second, by the shorter side. */
const BYTE_RATES = [
  [1080, 250_000],
  [720, 140_000],
  [480, 80_000],
] as const;
const LOWEST_BYTE_RATE = 50_000;
const USUAL_SECONDS = 300;
const USUAL_SPEED = 4 << 20;

function byteRate(quality: Quality): number {
  const pixels = quality === 'best' ? Infinity : Number(quality);
  return BYTE_RATES.find(([side]) => pixels >= side)?.[1] ?? LOWEST_BYTE_RATE;
}

/** Each video takes one paced request, and the transfers overlap those waits. */
export function estimate(
  videos: readonly Pick<Video, 'duration'>[],
  quality: Quality,
  { delay, speed_limit }: Pick<Settings, 'delay' | 'speed_limit'>,
  seenSpeed: number,
): { bytes: number; seconds: number } {
  const length = videos.reduce((sum, video) => sum + (video.duration ?? USUAL_SECONDS), 0);
  const bytes = length * byteRate(quality);
  const speed = Math.min(seenSpeed || USUAL_SPEED, speed_limit ?? Infinity);
  return { bytes, seconds: Math.max(videos.length * delay, bytes / speed) };
}
