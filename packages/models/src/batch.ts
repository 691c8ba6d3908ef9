import type { Random } from "@boltsight/geometry/random";
import { cutPatch, patchLength, type Pyramid } from "@boltsight/localizer/codec";
import { recolour } from "./augment.js";
import type { Batch, Example, Task } from "./task.js";
import { sizeOf, type Values } from "./weights.js";

export interface PlacedExample extends Example {
  pyramid: Pyramid;
}

/** Augments an example's pixels, which are from 0 to 255. */
export function alterPixels(
  { format, recolouring }: Task,
  example: Example,
  random: Random,
  patch: Float32Array,
): void {
  example.paint?.(patch, random);
  if (recolouring !== "none") recolour(patch, format.channels, recolouring === "hue kept", random);
}

export const drawPatch = (task: Task, example: PlacedExample, random: Random, patch: Float32Array): void =>
  cutPatch(example.pyramid, example.view, task.format, patch, () => alterPixels(task, example, random, patch));

const allocate = (count: number, shape: number[]): Values => ({
  shape: [count, ...shape],
  data: new Float32Array(count * sizeOf(shape)),
});

const shareOf = ({ data }: Values, index: number, length: number) =>
  data.subarray(index * length, (index + 1) * length);

export function makeTargets({ targetShapes }: Task, examples: Example[]): Batch["targets"] {
  const targets = Object.entries(targetShapes).map(
    ([name, shape]) => [name, allocate(examples.length, shape), sizeOf(shape)] as const,
  );
  examples.forEach((example, index) =>
    example.encode(Object.fromEntries(targets.map(([name, values, length]) => [name, shareOf(values, index, length)]))),
  );
  return Object.fromEntries(targets.map(([name, values]) => [name, values]));
}

/** For a task with no front. */
export function makeBatch(task: Task, examples: PlacedExample[], random: Random): Batch {
  const { format } = task;
  const patches = allocate(examples.length, [format.height, format.width, format.channels]);
  examples.forEach((example, index) => drawPatch(task, example, random, shareOf(patches, index, patchLength(format))));
  return { patches, targets: makeTargets(task, examples) };
}
