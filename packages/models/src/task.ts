import type { Scalar, Tensor } from "@tensorflow/tfjs-core";
import type { RenderedAnnotation } from "@boltsight/dataset";
import type { Random } from "@boltsight/geometry/random";
import type { Candidate, PatchFormat, View } from "@boltsight/localizer/codec";
import type { TensorFlow } from "@boltsight/runtime";
import type { Tensors } from "./forward.js";
import type { Architecture } from "./layers.js";
import type { Values, Weights } from "./weights.js";

export type Targets = Record<string, Float32Array>;

/** A patch to learn from. Its pixels and targets are made only when its batch is. */
export interface Example {
  view: View;
  /** Draws over the patch's pixels. */
  paint?(patch: Float32Array, random: Random): void;
  /** Writes into arrays that start as zeros. */
  encode(targets: Targets): void;
  /** Names a patch that is the same each time, so that what a frozen network makes of it can be kept. */
  key?: string;
}

export interface Batch {
  patches: Values;
  targets: Record<string, Values>;
}

/** A network that is served as one ONNX file. */
export interface Graph {
  architecture: Architecture;
  inputChannels: number;
}

/** A frozen network before the one that learns. It runs in ONNX Runtime, which is far quicker at that. */
export interface Front {
  /** Null for the pretrained backbone, which is an ONNX file already. Its one output is `features`. */
  architecture: Architecture | null;
  /** Of that output, for one example. */
  shape: number[];
}

/** All that the training loop needs to know about one network. */
export interface Task {
  format: PatchFormat;
  /** How far a patch's colours may be changed: at will, keeping their hue, or not at all. */
  recolouring: "any" | "hue kept" | "none";
  front?: Front;
  /** What learns. It takes the patches, or what the front makes of them. */
  architecture: Architecture;
  /** What is served, by file name. If left out, it is that architecture, named for its stage. */
  graphs?: Record<string, Graph>;
  /** Whether it is served in 8 bits. */
  eightBits?: boolean;
  /** Weights that stay as they are. */
  frozen?: RegExp;
  batchSize: number;
  /** How many batches make one step, where a whole step's activations would not fit in memory. */
  batchesPerStep?: number;
  /** For one example. */
  targetShapes: Record<string, number[]>;
  /** `candidates` are the detector's on this image, where it has been mined for hard negatives. */
  examples(annotation: RenderedAnnotation, random: Random, candidates: Candidate[]): Example[];
  /** Further targets, which depend on what the network now makes of the batch. */
  secondTargets?(outputs: Weights, batch: Batch, random: Random): Batch["targets"];
  /** Weighted terms, whose sum is minimized. `run` applies a second architecture with the same weights. */
  losses(
    tf: TensorFlow,
    outputs: Tensors,
    targets: Tensors,
    run: (architecture: Architecture, input: Tensor) => Tensors,
  ): Record<string, Scalar>;
}
