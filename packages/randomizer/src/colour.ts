import { add3, clamp, dot3, scale3 } from "@boltsight/geometry";
import type { Random } from "@boltsight/geometry/random";
import type { Rgb } from "./scene.js";

export const grey = (value: number): Rgb => [value, value, value];
export const luminance = (colour: Rgb): number => dot3(colour, [0.299, 0.587, 0.114]);
export const mixColours = (a: Rgb, b: Rgb, t: number): Rgb => add3(scale3(a, 1 - t), scale3(b, t));

/** Hue is in turns. */
export function fromHsv(hue: number, saturation: number, value: number): Rgb {
  const channel = (offset: number) => {
    const sector = (offset + hue * 6) % 6;
    return value * (1 - saturation * clamp(Math.min(sector, 4 - sector), 0, 1));
  };
  return [channel(5), channel(3), channel(1)];
}

export const anyColour = (random: Random): Rgb => [random.next(), random.next(), random.next()];

export const vividColour = (random: Random): Rgb =>
  fromHsv(random.next(), random.between(0.45, 0.95), random.between(0.35, 0.9));

/** As in a workshop: mostly near grey. */
export function workshopColour(random: Random, low = 0.12, high = 0.92): Rgb {
  const saturation = random.chance(0.78) ? random.between(0, 0.12) : random.scale(0.12, 0.75);
  return fromHsv(random.next(), saturation, low + (high - low) * random.next() ** 0.75);
}

export const woodColour = (random: Random): Rgb =>
  fromHsv(random.between(0.055, 0.115), random.between(0.22, 0.65), random.between(0.32, 0.88));

export const tint = (random: Random, strength: number): Rgb => [
  1 + random.within(strength),
  1 + random.within(strength / 2),
  1 + random.within(strength),
];
