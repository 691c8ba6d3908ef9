import type { Tensor4D } from "@tensorflow/tfjs-core";
import type { EdgeLabel, RenderedAnnotation } from "@boltsight/dataset";
import {
  boxArea,
  boxAround,
  boxCentre,
  boxContains,
  intersectBoxes,
  scale2,
  sidesOf,
  type Box,
  type Vec2,
} from "@boltsight/geometry";
import {
  OUTLINE,
  outlineFormat,
  outlineIndex,
  patchFromPhoto,
  viewAround,
  type View,
} from "@boltsight/localizer/codec";
import { padOutside, randomAxes } from "../augment.js";
import { HALVE, merge, residual } from "../layers.js";
import { crossEntropy, term } from "../losses.js";
import type { Random } from "@boltsight/geometry/random";
import type { Example, Task } from "../task.js";
import { depthIn, paintBar, sampleBar, type Bar } from "./bars.js";

const { maskSide, channels } = OUTLINE;
const PER_IMAGE = 6;
const LINES_PER_ROW = 4;
const CELLS = maskSide / 2;
const BAR_CHANCE = 0.3;
/** Of an edge's points in the photo. With more showing, the edge can be traced past whatever lies on it. */
const BURIED_SHOWING_SHARE = 0.3;

/** Adds each mask pixel's share of a convex polygon, within `clip`. */
function fill(mask: Float32Array, polygon: Vec2[], [clipLeft, clipTop, clipWidth, clipHeight]: Box): void {
  const starts = new Float32Array(maskSide * LINES_PER_ROW).fill(Infinity);
  const ends = new Float32Array(maskSide * LINES_PER_ROW).fill(-Infinity);
  for (const [[x0, y0], [x1, y1]] of sidesOf(polygon)) {
    const top = Math.max(clipTop, Math.min(y0, y1)) * LINES_PER_ROW;
    const bottom = Math.min(clipTop + clipHeight, Math.max(y0, y1)) * LINES_PER_ROW;
    for (let line = Math.ceil(top - 0.5); line + 0.5 < bottom; line++) {
      const x = x0 + (((line + 0.5) / LINES_PER_ROW - y0) / (y1 - y0)) * (x1 - x0);
      starts[line] = Math.min(starts[line]!, x);
      ends[line] = Math.max(ends[line]!, x);
    }
  }
  starts.forEach((start, line) => {
    const [from, to] = [Math.max(clipLeft, start), Math.min(clipLeft + clipWidth, ends[line]!)];
    for (let x = Math.floor(from); x < to && from < to; x++) {
      const at = outlineIndex(x, Math.floor(line / LINES_PER_ROW));
      mask[at] = Math.min(1, mask[at]! + (Math.min(to, x + 1) - Math.max(from, x)) / LINES_PER_ROW);
    }
  });
}

function encode({ faces, sizePx }: RenderedAnnotation, view: View, mask: Float32Array): void {
  const inMask = (pointPx: Vec2) => scale2(patchFromPhoto(view, pointPx), maskSide / outlineFormat.width);
  const clip = intersectBoxes(boxAround([inMask([0, 0]), inMask(sizePx)]), [0, 0, maskSide, maskSide]);
  for (const { outlinePx } of faces) fill(mask, outlinePx.map(inMask), clip);
}

/** Marks the cells along each edge of the first face that is all but wholly covered. */
function markBuried({ faces, sizePx }: RenderedAnnotation, bar: Bar | null, view: View, buried: Float32Array): void {
  const barDepthAt = bar ? depthIn(bar) : () => -1;
  for (const { pointsPx, shows } of faces[0]?.edges ?? []) {
    const inPhoto = [...pointsPx.keys()].filter((at) => boxContains([0, 0, ...sizePx], pointsPx[at]!));
    const covered = inPhoto.filter((at) => shows[at] === "0" || barDepthAt(pointsPx[at]!) > 0);
    if (inPhoto.length < 6 || covered.length < (1 - BURIED_SHOWING_SHARE) * inPhoto.length) continue;
    for (const at of covered) {
      const [x, y] = scale2(patchFromPhoto(view, pointsPx[at]!), CELLS / outlineFormat.width);
      for (let row = Math.max(0, Math.round(y - 1.5)); row < Math.min(CELLS, y + 1); row++) {
        for (let column = Math.max(0, Math.round(x - 1.5)); column < Math.min(CELLS, x + 1); column++)
          buried[row * CELLS + column] = 1;
      }
    }
  }
}

/** The photo nearly whole, cropped, padded, or closed in on the face as serving does. */
function randomWindow({ faces, sizePx }: RenderedAnnotation, random: Random): Box {
  const wholePx: Box = [0, 0, ...sizePx];
  const grown = ([left, top, width, height]: Box, margin: () => number): Box =>
    boxAround([
      [left - margin() * width, top - margin() * height],
      [left + (1 + margin()) * width, top + (1 + margin()) * height],
    ]);
  const kind = random.next();
  if (kind < 0.12) {
    const most = random.pick([0.2, 0.5, 1]);
    return grown(wholePx, () => (random.chance(0.3) ? 0 : random.between(0, most)));
  }
  if (kind < 0.35 && faces[0]) {
    const aroundFace = intersectBoxes(
      grown(boxAround(faces[0].outlinePx), () => random.between(0.05, 0.3)),
      wholePx,
    );
    if (boxArea(aroundFace) > 64 * 64) return aroundFace;
  }
  const most = kind < 0.6 ? 0.25 : 0.06;
  return grown(wholePx, () => -random.between(0, most));
}

/** With fewer than three edges in view, plate and table can often not be told apart, and there is no frame to find. */
function showsEnough({ faces: [face] }: RenderedAnnotation, windowPx: Box): boolean {
  const isInView = ({ pointsPx }: EdgeLabel) => pointsPx.filter((pointPx) => boxContains(windowPx, pointPx)).length > 3;
  return !face?.edges.length || face.edges.filter(isInView).length >= 3;
}

export const outlineTask: Task = {
  eightBits: true,
  format: outlineFormat,
  recolouring: "any",
  batchSize: 32,

  architecture(layers, patches) {
    const half = layers.block("stem", patches, 16, HALVE);
    const quarter = layers.block("down4", half, 32, HALVE);
    const eighth = layers.block("eighth", layers.block("down8", quarter, 48, HALVE), 48);
    const sixteenth = layers.block("sixteenth", layers.block("down16", eighth, 64, HALVE), 64);
    const coarse = residual(layers, "coarse", layers.block("down32", sixteenth, 128, HALVE), 128);
    const up16 = layers.block("mix16", merge(layers, "up16", coarse, sixteenth, 64), 64);
    const up8 = layers.block("mix8", merge(layers, "up8", up16, eighth, 48), 48);
    const up4 = layers.block("mix4", merge(layers, "up4", up8, quarter, 16), 32);
    return { cells: layers.head("cells", up4, [0, 0, 0, 0]), buried: layers.head("buried", up4, [-5]) };
  },

  targetShapes: { mask: [CELLS, CELLS, channels], buried: [CELLS, CELLS, 1] },

  examples: (annotation, random) =>
    Array.from({ length: PER_IMAGE }, () => randomWindow(annotation, random))
      .filter((windowPx) => showsEnough(annotation, windowPx) || random.chance(0.2))
      .map((windowPx): Example => {
        const [right, down] = randomAxes(random).map(([x, y]) =>
          scale2([x * windowPx[2], y * windowPx[3]], 1 / outlineFormat.width),
        );
        const view = viewAround(boxCentre(windowPx), right!, down!, outlineFormat);
        const padded = boxArea(intersectBoxes(windowPx, [0, 0, ...annotation.sizePx])) < 0.999 * boxArea(windowPx);
        const [face] = annotation.faces;
        const bar = face?.edges.length && random.chance(BAR_CHANCE) ? sampleBar(face, random) : null;
        return {
          view,
          paint(patch, random) {
            if (bar)
              paintBar(
                patch,
                outlineFormat,
                bar.map((cornerPx) => patchFromPhoto(view, cornerPx)),
                random,
              );
            if (padded) padOutside(patch, outlineFormat, view, annotation.sizePx, random);
          },
          encode({ mask, buried }) {
            encode(annotation, view, mask!);
            markBuried(annotation, bar, view, buried!);
          },
        };
      }),

  losses(tf, outputs, { mask, buried }) {
    // Lines are fitted to the contour, so cells on it count five times.
    const around = tf.avgPool(tf.mean<Tensor4D>(mask!, 3, true), 3, 1, "same");
    const weights = tf.add(1, tf.mul(16, tf.mul(around, tf.sub(1, around))));
    return {
      mask: term(tf, 10 / maskSide ** 2, crossEntropy(tf, outputs.cells!, mask!), weights),
      buried: term(tf, 15 / CELLS ** 2, crossEntropy(tf, outputs.buried!, buried!)),
    };
  },
};
