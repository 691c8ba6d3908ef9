import type { Tensor } from "@tensorflow/tfjs-core";
import type { TensorFlow } from "@boltsight/runtime";
import type { Tensors } from "./forward.js";

export type Optimizer =
  { kind: "muon" } | { kind: "adam"; rate: number } | { kind: "sgd"; rate: number; momentum: number; l2: number };

export const MUON: Optimizer = { kind: "muon" };

/** By the names of weights. The memory adds `.velocity` or `.energy` to those, and starts empty. */
export interface Trainee {
  weights: Tensors;
  memory: Tensors;
}

const MUON_SETTINGS = { rate: 0.025, momentum: 0.9, decay: 0.012 };
/** Muon's cost grows with the cube of a kernel's outputs. Adam takes those with more, and all that is not a kernel. */
const MUON_MOST_OUTPUTS = 256;
const BESIDE_MUON = { small: 0.005, wide: 3e-4, variance: 0.99 };
const ADAM = { momentum: 0.9, variance: 0.999, epsilon: 1e-8 };
/** The quintic Newton–Schulz step of Jordan et al. (2024), "Muon". */
const NEWTON_SCHULZ = { a: 3.4445, b: -4.775, c: 2.0315, steps: 5 };

/** For a stack of Gram matrices XᵀX, the matrices Q that bring each X·Q's singular values near 1. */
function inverseRoots(tf: TensorFlow, grams: Tensor): Tensor {
  const { a, b, c, steps } = NEWTON_SCHULZ;
  const identity = tf.eye(grams.shape[1]!);
  const [aI, bI] = [tf.mul(identity, a), tf.mul(identity, b)];
  const traces = tf.add(tf.sum(tf.mul(grams, identity), [1, 2], true), 1e-20);
  let gram = tf.div(grams, traces);
  let root: Tensor | undefined;
  for (let step = 1; step <= steps; step++) {
    const factor = tf.add(aI, tf.matMul(gram, tf.add(bI, tf.mul(gram, c))));
    root = root ? tf.matMul(root, factor) : factor;
    if (step < steps) gram = tf.matMul(factor, tf.matMul(gram, factor));
  }
  return tf.mul(root!, tf.rsqrt(traces));
}

/**
 * Muon, for convolution kernels: momentum whose singular values are evened out. Kernels with as many outputs
 * share one batched iteration, since these are too small to cost more than the calls themselves.
 */
function muonStep(tf: TensorFlow, kernels: { weight: Tensor; velocity: Tensor; gradient: Tensor }[], pace: number) {
  const outputs = kernels[0]!.weight.shape[3]!;
  const [momentum, kept] = [
    tf.scalar(MUON_SETTINGS.momentum),
    tf.scalar(1 - pace * MUON_SETTINGS.rate * MUON_SETTINGS.decay),
  ];
  const velocities = kernels.map(({ velocity, gradient }) => tf.add(tf.mul(velocity, momentum), gradient));
  const directions = kernels.map(({ gradient }, at) =>
    tf.reshape(tf.add(tf.mul(velocities[at]!, momentum), gradient), [-1, outputs]),
  );
  const grams = tf.stack(directions.map((direction) => tf.matMul(direction, direction, true)));
  const roots = tf.unstack(tf.mul(inverseRoots(tf, grams), pace * MUON_SETTINGS.rate));
  return kernels.map(({ weight }, at) => ({
    weight: tf.sub(tf.mul(weight, kept), tf.reshape(tf.matMul(directions[at]!, roots[at]!), weight.shape)),
    velocity: velocities[at]!,
  }));
}

/** One step for each weight that has a gradient. `pace` scales the rates; `step` counts from 1. */
export function update(
  tf: TensorFlow,
  optimizer: Optimizer,
  old: Trainee,
  gradients: Tensors,
  pace: number,
  step: number,
): Trainee {
  const next: Trainee = { weights: {}, memory: {} };
  const recall = (name: string, what: string) => old.memory[`${name}.${what}`] ?? tf.zerosLike(old.weights[name]!);

  /** Kingma and Ba (2015). */
  function adam(name: string, fullRate: number, variance: number): void {
    const blend = (what: string, fresh: Tensor, keep: number) =>
      (next.memory[`${name}.${what}`] = tf.add(tf.mul(recall(name, what), keep), tf.mul(fresh, 1 - keep)));
    const velocity = blend("velocity", gradients[name]!, ADAM.momentum);
    const energy = blend("energy", tf.square(gradients[name]!), variance);
    const rate = (pace * fullRate * Math.sqrt(1 - variance ** step)) / (1 - ADAM.momentum ** step);
    next.weights[name] = tf.sub(
      old.weights[name]!,
      tf.mul(tf.div(velocity, tf.add(tf.sqrt(energy), ADAM.epsilon)), rate),
    );
  }

  const names = Object.keys(gradients);
  const outputsOf = (name: string) => gradients[name]!.shape[3] ?? Infinity;
  for (const name of names) {
    if (optimizer.kind === "adam") adam(name, optimizer.rate, ADAM.variance);
    else if (optimizer.kind === "sgd") {
      const slope = tf.add(gradients[name]!, tf.mul(old.weights[name]!, optimizer.l2));
      const velocity = (next.memory[`${name}.velocity`] = tf.add(
        tf.mul(recall(name, "velocity"), optimizer.momentum),
        slope,
      ));
      next.weights[name] = tf.sub(old.weights[name]!, tf.mul(velocity, pace * optimizer.rate));
    } else if (outputsOf(name) > MUON_MOST_OUTPUTS) {
      adam(name, outputsOf(name) === Infinity ? BESIDE_MUON.small : BESIDE_MUON.wide, BESIDE_MUON.variance);
    }
  }
  const left = names.filter((name) => !next.weights[name]);
  for (const outputs of new Set(left.map(outputsOf))) {
    const alike = left.filter((name) => outputsOf(name) === outputs);
    const kernels = alike.map((name) => ({
      weight: old.weights[name]!,
      velocity: recall(name, "velocity"),
      gradient: gradients[name]!,
    }));
    muonStep(tf, kernels, pace).forEach(({ weight, velocity }, at) => {
      next.weights[alike[at]!] = weight;
      next.memory[`${alike[at]}.velocity`] = velocity;
    });
  }
  return next;
}
