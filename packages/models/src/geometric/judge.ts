import { JUDGE, judgeFormat, judgeStepPx } from "@boltsight/localizer/codec";
import { crossEntropy, term } from "../losses.js";
import type { Task } from "../task.js";
import { closeups } from "./places.js";

const CLOSEUPS = { perImage: { parts: 5, falseAlarms: 7 }, shape: judgeFormat, stepPx: judgeStepPx };
/** Keeps it from leaning on the few features that happen to separate renders, and from ever being certain. */
const DROPOUT = 0.35;
const SMOOTHING = 0.005;

/** A second opinion on each part, from the frozen features of a backbone that was trained on ImageNet. */
export const judgeTask = (classes: string[], recolouring: Task["recolouring"]): Task => ({
  format: judgeFormat,
  recolouring,
  front: { architecture: null, shape: [1, 1, JUDGE.features] },
  batchSize: 64,

  architecture(layers, features) {
    const hidden = layers.block("hidden", layers.dropout(features, DROPOUT), 128, { kernel: 1 });
    return { verdict: layers.head("verdict", hidden, [0, ...classes.map(() => 0)]) };
  },

  targetShapes: { isPart: [1, 1, 1], class: [1, 1, classes.length] },

  examples: (annotation, random, candidates) =>
    closeups(CLOSEUPS, annotation, candidates, random).map(({ view, part }) => ({
      view,
      encode(targets) {
        targets.isPart![0] = part ? 1 - SMOOTHING : SMOOTHING;
        if (part) targets.class![classes.indexOf(part.class)] = 1;
      },
    })),

  losses(tf, { verdict }, targets) {
    const [part, classLogits] = tf.split(verdict!, [1, classes.length], 3);
    return {
      part: term(tf, 1, crossEntropy(tf, part!, targets.isPart!)),
      class: term(tf, -0.5, tf.logSoftmax(classLogits!), targets.class),
    };
  },
});
