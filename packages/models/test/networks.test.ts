import { Random } from "@boltsight/geometry/random";
import { openNetwork } from "@boltsight/localizer";
import {
  decodeSafetensors,
  encodeSafetensors,
  freshWeights,
  graphsOf,
  inherit,
  Learner,
  normalizeBatch,
} from "@boltsight/models";
import { activationsOnnx, normalizeWith, toEightBitOnnx, toOnnx, update } from "@boltsight/models";
import { loadTensorFlow } from "@boltsight/runtime";
import { describe, expect, test } from "vitest";
import { completed, inputShapeOf, largestGap, learnerOf, randomBatch, stagesOf } from "./stages.js";

const tf = loadTensorFlow();
const named = (method, stages) => stages.map((stage) => [`${method} ${stage.network}`, stage]);
const STAGES = [
  ...named("geometric", stagesOf("geometric", "convnext")),
  ...named("paper", stagesOf("paper", "slim", true)),
  ...named("single", stagesOf("single", "slim")),
  ...["rgbd-stack", "rgbd-voxel", "rgbd-parallel"].flatMap((method) => named(method, stagesOf(method, "slim"))),
];

async function learnerAfter(stage, steps) {
  const learner = learnerOf(tf, stage);
  const batch = await completed(stage.task, learner, randomBatch(stage.task, stage.task.format.width > 200 ? 2 : 4));
  const losses = [];
  // Adam's longer steps overshoot on so few images.
  const pace = stage.optimizer.kind === "adam" ? 0.1 : 0.3;
  for (let step = 1; step <= steps; step++) losses.push(await learner.train([batch], pace, step));
  return { learner, batch, losses };
}

test.each(STAGES.filter(([, { task }]) => task.eightBits))(
  "the %s network is nearly the same in 8 bits",
  async (_, stage) => {
    const { learner, batch } = await learnerAfter(stage, 5);
    const [{ architecture, format }, weights] = [stage.task, await learner.weights()];
    learner.dispose();
    async function outputsOf(onnx) {
      const network = await openNetwork(onnx, 1);
      const [outputs] = await network.run([0], format, (_, input) =>
        input.set(batch.patches.data.subarray(0, input.length)),
      );
      await network.close();
      return outputs;
    }
    const { onnx, names } = activationsOnnx(architecture, weights);
    const seen = await outputsOf(onnx);
    const ranges = names.map((name) => [Math.min, Math.max].map((pick) => seen[name].reduce((a, b) => pick(a, b), 0)));
    const expected = (await outputsOf(toOnnx(architecture, weights))).cells;
    const gapWith = async (given) =>
      largestGap(expected, (await outputsOf(toEightBitOnnx(architecture, weights, given))).cells);

    const clipped = await gapWith(ranges.map((range) => range.map((end) => end / 100)));
    expect(await gapWith(ranges)).toBeLessThan(clipped / 10);
  },
);

describe.each(STAGES)("the %s network", (_, stage) => {
  test("learns a batch, leaks no tensor, and gives the same outputs in ONNX Runtime", async () => {
    const before = tf.memory().numTensors;
    const { learner, batch, losses } = await learnerAfter(stage, 5);
    // This drops out the same units as the first step did.
    expect((await learner.gradients(batch)).get("loss").data[0]).toBeLessThan(losses[0]);

    const [height, width, channels] = inputShapeOf(stage.task);
    const patch = batch.patches.data.subarray(0, height * width * channels);
    const expected = await learner.predict({ shape: [1, height, width, channels], data: patch });
    const network = await openNetwork(toOnnx(stage.task.architecture, await learner.weights()), 1);
    const [, actual] = await network.run(
      [0, 1],
      { width, height, channels },
      (isIt, input) => isIt && input.set(patch),
    );
    expect(Object.keys(actual).sort()).toEqual([...expected.keys()].sort());
    for (const [name, { data }] of expected) {
      expect(actual[name].length).toBe(data.length);
      expect(largestGap(data, actual[name])).toBeLessThan(5e-4);
    }
    await learner.assess(batch);
    learner.dispose();
    expect(tf.memory().numTensors).toBe(before);
  });
});

/** Each layer's name and output, by running an architecture on shapes. */
function shapesOf(architecture, input) {
  const rows = [];
  const layer = (name, [side], channels, { kernel, valid } = {}) => {
    rows.push(`${name} ${valid ? side - kernel + 1 : side}×${channels}`);
    return [valid ? side - kernel + 1 : side, channels];
  };
  const head = (name, from, biases) => layer(name, from, biases.length);
  architecture({ plain: layer, head, pool: ([side, channels]) => [side >> 1, channels] }, input);
  return rows.join(", ");
}

test("with vgg16, the bolt paper's networks have its layers", () => {
  const graphs = Object.assign({}, ...stagesOf("paper", "vgg16").map(graphsOf));
  const trunk =
    "stem1 448×32, stem2 448×32, conv1_1 224×64, conv1_2 224×64, conv2_1 112×128, conv2_2 112×128, " +
    "conv3_1 56×256, conv3_2 56×256, conv3_3 56×256, conv4_1 28×512, conv4_2 28×512, conv4_3 28×512, " +
    "conv5_1 14×512, conv5_2 14×512, conv5_3 14×512";
  expect(shapesOf(graphs.regressor.architecture, [448, 3])).toBe(`${trunk}, fc6 1×4096, fc7 1×4096, position 1×2`);
  expect(shapesOf(graphs.detector.architecture, [448, 3])).toBe(`${trunk}, rpn 14×512, proposals 14×30`);
  expect(shapesOf(graphs.regions.architecture, [7, 512])).toBe("fc6 1×4096, fc7 1×4096, classes 1×2, steps 1×4");
});

test("the published schedules drop the rate when the papers do", () => {
  const pacesOf = ({ paceAt, epochs }) =>
    Array.from({ length: epochs }, (_, epoch) => Number(paceAt((epoch + 0.5) / epochs).toFixed(3)));
  expect(stagesOf("paper", "vgg16").map(pacesOf)).toEqual([
    [1, 1, 1],
    [1, 1, 1, 1, 0.1, 0.1, 0.1, 0.1, 0.01],
  ]);
  expect(stagesOf("rgbd-voxel", "vgg16").map(pacesOf)).toEqual([[1, 1, 1, 1, 1, 1, 1, 0.1, 0.1, 0.1]]);
});

test.each([
  // v = 2 + 0.1·1 = 2.1, w = 0.79; v = 0.9·2.1 + 2 + 0.079 = 3.969, w = 0.3931.
  [{ kind: "sgd", rate: 0.1, momentum: 0.9, l2: 0.1 }, 0.3931],
  // With a constant gradient, each of Adam's steps is its rate.
  [{ kind: "adam", rate: 0.1 }, 0.8],
])("two steps of %j end where they do by hand", (optimizer, expected) => {
  const step = (state, number) => update(tf, optimizer, state, { a: tf.tensor([2]) }, 1, number);
  expect([1, 2].reduce(step, { weights: { a: tf.tensor([1]) }, memory: {} }).weights.a.dataSync()[0]).toBeCloseTo(
    expected,
    4,
  );
});

const edge = stagesOf("geometric", "none").at(-1);

test("a learner restored from a file takes the very same next step", async () => {
  const { learner, batch } = await learnerAfter(edge, 3);
  const { weights: memory, metadata } = decodeSafetensors(
    encodeSafetensors(await learner.memory(), { metadata: { note: "naïve" } }),
  );
  const restored = new Learner(tf, edge.task, await learner.weights(), edge.optimizer, memory);
  for (const each of [learner, restored]) await each.train([batch], 0.5, 4);
  expect(Buffer.compare(encodeSafetensors(await restored.weights()), encodeSafetensors(await learner.weights()))).toBe(
    0,
  );
  expect(metadata).toEqual({ note: "naïve" });
});

test("frozen weights stay, and a step on two halves is a step on the whole", async () => {
  const architecture = (layers, input) => ({
    out: layers.head("out", layers.plain("late", layers.plain("early", input, 3), 3), [0]),
  });
  const losses = (_, { out }, { truth }) => ({ error: tf.mean(tf.squaredDifference(out, truth)) });
  const task = {
    architecture,
    losses,
    frozen: /^early/,
    format: { width: 5, height: 5, channels: 2 },
    targetShapes: { truth: [5, 5, 1] },
  };
  const stage = { network: "tiny", task, optimizer: { kind: "sgd", rate: 0.1, momentum: 0, l2: 0 } };
  const whole = randomBatch(task);
  const half = ({ shape, data }, at) => ({
    shape: shape.with(0, 2),
    data: data.slice((at * data.length) / 2, ((at + 1) * data.length) / 2),
  });
  const halves = [0, 1].map((at) => ({
    patches: half(whole.patches, at),
    targets: { truth: half(whole.targets.truth, at) },
  }));
  const [before, once, twice] = await Promise.all(
    [[], [whole], halves].map(async (batches) => {
      const learner = learnerOf(tf, stage);
      if (batches.length > 0) await learner.train(batches, 1, 1);
      return learner.weights();
    }),
  );
  const gap = (a, b, name) => largestGap(a.get(name).data, b.get(name).data);
  expect([
    gap(before, once, "early.kernel"),
    gap(before, once, "late.kernel") > 1e-5,
    gap(once, twice, "late.kernel") < 1e-7,
  ]).toEqual([0, true, true]);
});

test("a head with more classes inherits the outputs that it shares", () => {
  const [narrow, wide] = [2, 3].map((outputs) => {
    const task = {
      architecture: (layers, input) => ({ out: layers.head("out", input, Array(outputs).fill(outputs)) }),
      format: { channels: 2 },
    };
    return freshWeights({ network: "a", task }, new Random(outputs));
  });
  inherit(wide, narrow);
  expect([...wide.get("out.bias").data]).toEqual([2, 2, 3]);
  expect([...wide.get("out.weight").data].filter((_, at) => at % 3 < 2)).toEqual([...narrow.get("out.weight").data]);
});

test("fused batch norm has the gradients of the stock operations", () => {
  const normal = (shape, seed) => tf.randomNormal(shape, 0.3, 1, "float32", seed);
  const inputs = [normal([3, 5, 4, 8], 1), normal([8], 2), normal([8], 3), normal([3, 5, 4, 8], 4)];
  const upstream = normal([3, 5, 4, 8], 5);
  const gradientsOf = (normalize) =>
    tf
      .grads((input, scale, shift, plus) => tf.sum(tf.mul(normalize({ input, scale, shift, plus }), upstream)))(inputs)
      .map((gradient) => gradient.dataSync());

  const fused = gradientsOf((block) => normalizeBatch(tf, block, tf.dispose));
  const stock = gradientsOf((block) => normalizeWith(tf, block, tf.moments(block.input, [0, 1, 2])));
  fused.forEach((gradient, at) => expect(largestGap(gradient, stock[at])).toBeLessThan(2e-4));
});
