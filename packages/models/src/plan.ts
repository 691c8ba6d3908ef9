import type { RenderedAnnotation } from "@boltsight/dataset";
import type { Random } from "@boltsight/geometry/random";
import type { Optimizer } from "./optimizer.js";
import type { Graph, Task } from "./task.js";
import { initialWeights, type Weights } from "./weights.js";

/** One network's training. */
export interface Stage {
  /** Names its files. */
  network: string;
  task: Task;
  optimizer: Optimizer;
  /** The learning rate's multiplier, as progress goes from 0 to 1. */
  paceAt(progress: number): number;
  /** Of its lane's time. */
  share: number;
  /** Where a run sets neither a time nor epochs. */
  epochs?: number;
  /** The share of images on which the detector is run to find hard negatives. */
  minedShare?: number;
  /** After each new batch, this many steps on earlier ones, where a batch costs far more to make than to learn. */
  replays?: number;
  /** The progress at which dropout ends, if it does. */
  dropoutUntil?: number;
  /** An earlier stage of its lane, whose weights it takes over where they fit. */
  follows?: string;
  /** Only a later stage uses its weights. */
  isWarmUp?: boolean;
}

/** What a run is to train, and how. */
export interface Brief {
  classes: string[];
  /** The parts have colours of their own. */
  coloured: boolean;
  /** The parts are meshes, not fasteners. */
  meshes: boolean;
  /** The class that the dataset is about, if one is. */
  target: string | null;
  backbone: string;
  /** The run has a time to fit, not a count of epochs. */
  timed: boolean;
  /** It starts from a model's weights. */
  continues: boolean;
}

/** What a method learns of a dataset before any training. It goes in the model's manifest. */
export interface Survey {
  /** The first few hundred. */
  annotations: RenderedAnnotation[];
  target: string | null;
  depthsOf(annotation: RenderedAnnotation): Promise<Float32Array>;
}

export interface MethodPlan<Setting = never> {
  /** The default comes first. */
  backbones: string[];
  /** Where a run sets neither a time nor epochs, and the stages have no epochs of their own. */
  defaultMinutes?: number;
  /** Throws an InputError for a dataset that the method cannot learn from. */
  survey?(survey: Survey): Promise<Setting> | Setting;
  /** Lanes train side by side, each in a process of its own. */
  lanes(brief: Brief, setting: Setting): Stage[][];
}

const WARM_UP = 0.03;
const DECAY = 0.8;

/** A short warm-up, a plateau, and a long straight decay to nothing. */
export const trapezoid = (progress: number): number =>
  Math.max(0.002, Math.min(1, (progress + 0.002) / WARM_UP, (1 - progress) / DECAY));

export function graphsOf({ network, task }: Pick<Stage, "network" | "task">): Record<string, Graph> {
  const inputChannels = task.front?.shape[2] ?? task.format.channels;
  return task.graphs ?? { [network]: { architecture: task.architecture, inputChannels } };
}

export const freshWeights = (stage: Pick<Stage, "network" | "task">, random: Random): Weights =>
  new Map(
    Object.values(graphsOf(stage)).flatMap(({ architecture, inputChannels }) => [
      ...initialWeights(architecture, inputChannels, random),
    ]),
  );
