import type { Tensor } from "@tensorflow/tfjs-core";
import { forEachStretch, type RenderedAnnotation, type RenderedPart } from "@boltsight/dataset";
import { boxAround, cross2, length3, lerp2, sub3, type Vec2 } from "@boltsight/geometry";
import { INSPECTOR, inspectorFormat, inspectorStepPx, patchFromPhoto, type View } from "@boltsight/localizer/codec";
import type { TensorFlow } from "@boltsight/runtime";
import { HALVE, merge, residual } from "../layers.js";
import { crossEntropy, errorWithDoubt, term } from "../losses.js";
import type { Targets, Task } from "../task.js";
import { closeups } from "./places.js";

const { stride, cellsPerSide, facts: FACTS } = INSPECTOR;
const CELLS = cellsPerSide ** 2;
/** The box, the two lifts and the width. */
const LENGTHS = FACTS.logErrors - FACTS.box;
/** In diameters. */
const LOOSE_INSET = 0.33;
const CLOSEUPS = { perImage: { parts: 16, falseAlarms: 16 }, shape: inspectorFormat, stepPx: inspectorStepPx };

/** The share of each cell that shows the part. The view's axes are the photo's, so a column of pixels stays upright. */
function fillMask(mask: string, heightPx: number, view: View, shares: Float32Array): void {
  const [columnCells, rowCells] = [1 / (stride * view.rightPx[0]), 1 / (stride * view.downPx[1])];
  const spans = (from: number, to: number, visit: (cell: number, share: number) => void) => {
    const [low, high] = [Math.max(0, Math.min(from, to)), Math.min(cellsPerSide, Math.max(from, to))];
    for (let cell = Math.floor(low); cell < high; cell++) visit(cell, Math.min(high, cell + 1) - Math.max(low, cell));
  };
  forEachStretch(mask, heightPx, (x, top, bottom) => {
    const [left, y] = [x - view.originPx[0], view.originPx[1]];
    spans(left * columnCells, (left + 1) * columnCells, (column, width) =>
      spans(
        (top - y) * rowCells,
        (bottom - y) * rowCells,
        (row, height) => (shares[row * cellsPerSide + column]! += width * height),
      ),
    );
  });
}

function encode(
  part: RenderedPart,
  { camera, sizePx }: RenderedAnnotation,
  view: View,
  classes: string[],
  targets: Targets,
): void {
  const inCells = (pointPx: Vec2) => patchFromPhoto(view, pointPx).map((at) => at / stride - cellsPerSide / 2) as Vec2;
  const depthMm = part.cameraPositionMm[2];
  const cellsPerMm = camera.focalPx[0] / depthMm / (stride * Math.sqrt(Math.abs(cross2(view.rightPx, view.downPx))));
  const [left, top, width, height] = part.fullBoxPx;
  const box = boxAround([inCells([left, top]), inCells([left + width, top + height])]);
  // A loose bolt's head is its tip here, as a standing one's is, so that mistaking one for the other moves neither end.
  const inOrder = <T>(base: T, tip: T) => (part.mounted ? [base, tip] : [tip, base]);
  // Its ends are drawn in to where a standing one's appear, which leaves its centre and its axis as they were.
  const inset =
    part.mounted || !part.axis ? 0 : (LOOSE_INSET * part.diameterMm) / length3(sub3(part.tipMm, part.baseMm));
  const drawnIn = ([a, b]: Vec2[]) => [lerp2(a!, b!, inset), lerp2(b!, a!, inset)];
  const heights = inOrder(part.baseMm, part.tipMm).map(([, , z]): Vec2 => [(z - part.surfaceMm) * cellsPerMm, 0]);
  const lifts = drawnIn(heights).map(([lift]) => lift);
  const liftWeight = part.mounted ? 0 : 3;

  targets.isPart![0] = 1;
  targets.mounted![0] = Number(part.mounted);
  targets.class![classes.indexOf(part.class)] = 1;
  targets.ends!.set(drawnIn(inOrder(part.basePx, part.tipPx)).flatMap(inCells));
  targets.lengths!.set([box[0], box[1], box[0] + box[2], box[1] + box[3], ...lifts, part.widthMm * cellsPerMm]);
  targets.lengthWeights!.set([1, 1, 1, 1, liftWeight, liftWeight, 1]);
  targets.setback![0] = (depthMm - part.surfaceDepthMm) * cellsPerMm * (depthMm / part.surfaceDepthMm);
  fillMask(part.mask, sizePx[1], view, targets.mask!);
}

const cellCentres = Float32Array.from({ length: CELLS * 2 }, (_, at) => {
  const cell = at >> 1;
  return (at % 2 ? Math.floor(cell / cellsPerSide) : cell % cellsPerSide) + 0.5 - cellsPerSide / 2;
});

/** The error of the voted base and tip, and the voters' own mean error. Both are batch × 1 × end × axis. */
function endErrors(tf: TensorFlow, cells: Tensor, ends: Tensor): { voted: Tensor; voters: Tensor } {
  const [logits, offsets] = tf.split(tf.reshape(cells, [-1, CELLS, 2, 3]), [1, 2], 3);
  const weights = tf.transpose(tf.softmax(tf.transpose(logits!, [0, 2, 3, 1])), [0, 3, 1, 2]);
  const errors = tf.sub(tf.add(offsets!, tf.tensor(cellCentres, [CELLS, 1, 2])), ends);
  return { voted: tf.sum(tf.mul(errors, weights), 1, true), voters: tf.sum(tf.mul(tf.abs(errors), weights), 1, true) };
}

export const inspectorTask = (classes: string[], recolouring: Task["recolouring"], target: string | null): Task => ({
  eightBits: true,
  format: inspectorFormat,
  recolouring,
  batchSize: 128,

  architecture(layers, patches) {
    const half = layers.block("stem", patches, 32, HALVE);
    const quarter = residual(layers, "quarter", layers.block("down4", half, 48, HALVE), 48);
    const eighth = residual(layers, "eighth", layers.block("down8", quarter, 96, HALVE), 96);
    const coarse = layers.block("sixteenth", layers.block("down16", eighth, 96, HALVE), 96);
    const whole = layers.block("whole", coarse, 128, { valid: true });
    const merged = merge(layers, "up4", merge(layers, "up8", coarse, eighth, 96), quarter, 48);
    const factBiases = [0, 1.5, -2, -3, 2, 3, 1, 1, 4, -0.5, -0.5, -0.5, -0.5, ...classes.map(() => 0)];
    const mixed = layers.block("mix", merged, 48, { kernel: 1 });
    return {
      cells: layers.head("cells", mixed, [0, 0, 0, 0, 0, 0]),
      mask: layers.head("mask", mixed, [-1]),
      setback: layers.head("setback", whole, [1, 0]),
      facts: layers.head("facts", whole, factBiases),
    };
  },

  targetShapes: {
    isPart: [1, 1, 1],
    mounted: [1, 1, 1],
    class: [1, 1, classes.length],
    ends: [1, 2, 2],
    mask: [cellsPerSide, cellsPerSide, 1],
    setback: [1, 1, 1],
    lengths: [1, 1, LENGTHS],
    lengthWeights: [1, 1, LENGTHS],
  },

  examples: (annotation, random, candidates) =>
    closeups({ ...CLOSEUPS, target }, annotation, candidates, random).map(({ view, part }) => ({
      view,
      encode: (targets: Targets) => part && encode(part, annotation, view, classes, targets),
    })),

  losses(tf, { cells, facts, mask, setback }, targets) {
    const [behind, behindLogError] = tf.split(setback!, 2, 3);
    const { isPart } = targets;
    const [part, mounted, lengths, logErrors, classLogits] = tf.split(facts!, [1, 1, LENGTHS, 4, classes.length], 3);
    const { voted, voters } = endErrors(tf, cells!, targets.ends!);
    return {
      part: term(tf, 2.5, crossEntropy(tf, part!, isPart!)),
      mounted: term(tf, 0.7, crossEntropy(tf, mounted!, targets.mounted!), isPart),
      class: term(tf, -1, tf.logSoftmax(classLogits!), targets.class),
      ends: term(tf, 0.3, errorWithDoubt(tf, voted, tf.reshape(logErrors!, [-1, 1, 2, 2])), isPart),
      mask: term(tf, 2 / CELLS, crossEntropy(tf, mask!, targets.mask!), isPart),
      setback: term(tf, 0.12, errorWithDoubt(tf, tf.sub(behind!, targets.setback!), behindLogError!), isPart),
      voters: term(tf, 0.15, voters, isPart),
      lengths: term(tf, 0.15, tf.abs(tf.sub(lengths!, targets.lengths!)), targets.lengthWeights),
    };
  },
});
