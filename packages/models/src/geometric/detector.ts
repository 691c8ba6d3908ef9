import type { RenderedAnnotation } from "@boltsight/dataset";
import { add2, boxContains, length2, scale2, type Vec2 } from "@boltsight/geometry";
import { DETECTOR, detectorFormat, patchFromPhoto, viewAround, type View } from "@boltsight/localizer/codec";
import { randomAxes, randomStretch } from "../augment.js";
import { HALVE, merge, residual } from "../layers.js";
import { crossEntropy, term } from "../losses.js";
import type { Random } from "@boltsight/geometry/random";
import type { Example, Targets, Task } from "../task.js";
import { centreOf, falseAlarms, isLearnable, missedParts, sizePxOf } from "./parts.js";

const SIDE = 64;
const CELLS = SIDE / DETECTOR.stride;
const format = detectorFormat(SIDE, SIDE);
const PER_IMAGE = { parts: 9, missed: 4, anywhere: 6, falseAlarms: 10 };
const HEAT_SIGMA = 2.8;

function encode({ parts, sizePx }: RenderedAnnotation, view: View, { heat, ignored, vote, voteWeight }: Targets): void {
  for (const part of parts) {
    const size = sizePxOf(part) / length2(view.rightPx);
    // Far too large for this level: its pieces must not pass for parts.
    if (size > 1.7 * DETECTOR.maxSize) continue;
    const wanted =
      isLearnable(part) &&
      size >= DETECTOR.minSize &&
      size <= DETECTOR.maxSize &&
      boxContains([0, 0, ...sizePx], centreOf(part));
    const [x, y] = scale2(patchFromPhoto(view, centreOf(part)), 1 / DETECTOR.stride);
    for (let row = Math.max(0, Math.floor(y) - 3); row <= Math.min(CELLS - 1, y + 3); row++) {
      for (let column = Math.max(0, Math.floor(x) - 3); column <= Math.min(CELLS - 1, x + 3); column++) {
        const cell = row * CELLS + column;
        const offset: Vec2 = [x - column - 0.5, y - row - 0.5];
        const nearness = Math.exp(-0.5 * ((length2(offset) * DETECTOR.stride) / HEAT_SIGMA) ** 2);
        if (!wanted) {
          if (nearness > 0.01) ignored![cell] = 1;
        } else if (nearness > voteWeight![cell]!) {
          // The gain lets the nearest cell reach 1 wherever in it the centre lies.
          heat![cell] = Math.min(1, 1.6 * nearness);
          voteWeight![cell] = nearness;
          vote!.set([...offset, Math.log(size / DETECTOR.unitSize)], cell * 3);
        }
      }
    }
  }
}

/** Half of the patches are cut straight from a pyramid level, as in serving; resampling would soften them. */
function viewNear(centrePx: Vec2, sizePx: number, random: Random): View {
  const wantedStepPx = Math.max(random.chance(0.1) ? 0.3 : 0.6, sizePx / random.scale(10, DETECTOR.maxSize - 2));
  const onLevel = random.chance(0.5);
  const stepPx = onLevel ? 2 ** Math.max(0, Math.round(Math.log2(wantedStepPx))) : wantedStepPx;
  const shifted = add2(centrePx, scale2([random.between(-20, 20), random.between(-20, 20)], stepPx));
  const [right, down] = randomAxes(random);
  const snapped = shifted.map((px) => Math.round(px / stepPx) * stepPx) as Vec2;
  return viewAround(
    snapped,
    scale2(right, stepPx),
    scale2(down, stepPx * (onLevel ? 1 : randomStretch(random))),
    format,
  );
}

export const detectorTask: Task = {
  eightBits: true,
  format,
  recolouring: "any",
  batchSize: 64,

  architecture(layers, patches) {
    const half = layers.block("stem", patches, 16, HALVE);
    const quarter = layers.block("quarter", layers.block("down4", half, 32, HALVE), 32);
    const eighth = residual(layers, "eighth", layers.block("down8", quarter, 64, HALVE), 64);
    const merged = merge(layers, "up4", eighth, quarter, 32);
    return { cells: layers.head("cells", layers.block("mix", merged, 32, { kernel: 1 }), [-4, 0, 0, 0]) };
  },

  targetShapes: {
    heat: [CELLS, CELLS, 1],
    ignored: [CELLS, CELLS, 1],
    vote: [CELLS, CELLS, 3],
    voteWeight: [CELLS, CELLS, 1],
  },

  examples(annotation, random, candidates): Example[] {
    const [width, height] = annotation.sizePx;
    const parts = random.shuffle(annotation.parts.filter(isLearnable)).slice(0, PER_IMAGE.parts);
    const missed = missedParts(candidates, annotation.parts).slice(0, PER_IMAGE.missed);
    const mistakes = falseAlarms(candidates, annotation.parts).slice(0, PER_IMAGE.falseAlarms);
    const anywhere = (): Vec2 => [random.between(0, width), random.between(0, height)];
    return [
      ...[...parts, ...missed, ...missed].map((part) => viewNear(centreOf(part), sizePxOf(part), random)),
      ...mistakes.map(({ centrePx, sizePx }) => viewNear(centrePx, sizePx, random)),
      ...Array.from({ length: PER_IMAGE.anywhere }, () => viewNear(anywhere(), random.scale(6, 90), random)),
    ].map((view) => ({ view, encode: (targets) => encode(annotation, view, targets) }));
  },

  losses(tf, { cells }, { heat, ignored, vote, voteWeight }) {
    const [logits, votes] = tf.split(cells!, [1, 3], 3);
    // Quality focal loss (Li et al., 2020): cells that are already right count for little.
    const focal = tf.mul(crossEntropy(tf, logits!, heat!), tf.square(tf.sub(tf.sigmoid(logits!), heat!)));
    return {
      heat: term(tf, 1, focal, tf.maximum(tf.sub(1, ignored!), heat!)),
      vote: term(tf, 0.25, tf.abs(tf.sub(votes!, vote!)), voteWeight),
    };
  },
};
