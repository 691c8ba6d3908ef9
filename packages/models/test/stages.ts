import { Random } from "@boltsight/geometry/random";
import { freshWeights, Learner, METHOD_PLANS, sizeOf } from "@boltsight/models";

const SETTING = {
  workpieceMm: [305, 305],
  anchorsPx: [[10, 20]],
  focalPx: 360,
  depthRangeMm: [500, 900],
  meanMm: [0, 0, 700],
  spanMm: 600,
  target: "mug",
};

export function stagesOf(method, backbone, timed = false) {
  const brief = {
    classes: ["bolt", "washer"],
    coloured: false,
    meshes: false,
    target: null,
    backbone,
    timed,
    continues: false,
  };
  return METHOD_PLANS[method].lanes(brief, SETTING).flat();
}

export const inputShapeOf = ({ front, format }) => front?.shape ?? [format.height, format.width, format.channels];

export function randomBatch(task, count = 4) {
  const random = new Random("batch");
  const values = (shape, draw) => ({
    shape: [count, ...shape],
    data: Float32Array.from({ length: count * sizeOf(shape) }, draw),
  });
  const targetOf = (name) => (name === "bolts" ? (_, at) => (at < 6 ? 40 + 3 * at : 0) : random.next);
  return {
    patches: values(inputShapeOf(task), () => random.normal(1)),
    targets: Object.fromEntries(
      Object.entries(task.targetShapes).map(([name, shape]) => [name, values(shape, targetOf(name))]),
    ),
  };
}

export const learnerOf = (tf, stage) =>
  new Learner(tf, stage.task, freshWeights(stage, new Random("weights")), stage.optimizer);

export async function completed({ secondTargets }, learner, batch) {
  const second = secondTargets?.(await learner.predict(batch.patches), batch, new Random("regions"));
  return { ...batch, targets: { ...batch.targets, ...second } };
}

export const largestGap = (a, b) => a.reduce((gap, value, at) => Math.max(gap, Math.abs(value - b[at])), 0);
