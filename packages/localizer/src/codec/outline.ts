import { sigmoid } from "./activations.js";
import { standardize, type PatchFormat } from "./patch.js";

const SIDE = 128;

/** The network works at a stride of 4, and each of its cells holds 2×2 pixels of the mask. */
export const OUTLINE = { maskSide: SIDE / 2, channels: 4 } as const;

export const outlineFormat: PatchFormat = {
  width: SIDE,
  height: SIDE,
  channels: 3,
  normalize: (patch) => standardize(patch, 3),
};

/** Where a mask pixel sits in the network's output. */
export const outlineIndex = (x: number, y: number): number =>
  ((y >> 1) * (OUTLINE.maskSide / 2) + (x >> 1)) * OUTLINE.channels + (y & 1) * 2 + (x & 1);

/** The chance that a face's edge runs under something at a mask pixel. The network gives it for each of its cells. */
export const buriedChanceAt = (buried: Float32Array, x: number, y: number): number =>
  sigmoid(buried[(y >> 1) * (OUTLINE.maskSide / 2) + (x >> 1)]!);

/** The share of each mask pixel that a top face covers, row by row. */
export function decodeMask(cells: Float32Array): Float32Array {
  const { maskSide } = OUTLINE;
  const mask = new Float32Array(maskSide * maskSide);
  for (let y = 0; y < maskSide; y++) {
    for (let x = 0; x < maskSide; x++) mask[y * maskSide + x] = sigmoid(cells[outlineIndex(x, y)]!);
  }
  return mask;
}
