import { PAPER, paperFormat } from "@boltsight/localizer/codec";
import type { Architecture } from "../layers.js";
import { distanceLoss, term } from "../losses.js";
import type { Task } from "../task.js";
import { vggConnected, type Vgg } from "../vgg.js";
import { onTrunk } from "./trunk.js";
import { boltsIn, paperView, type PaperSetting } from "./views.js";

const BATCH_SIZE = 32;

/** The paper's regression CNN: the detector's trunk, a plain pool where that has ROI pooling, and x and y out. */
export function regressionTask(vgg: Vgg, setting: PaperSetting, regime: "published" | "frozen"): Task {
  const top: Architecture = (layers, features) => ({
    position: layers.head("position", vggConnected(layers, vgg, layers.pool(features)), [0, 0]),
  });
  const { whole, ...trained } = onTrunk(vgg, top, regime === "frozen");
  const isPublished = regime === "published";
  const batchSize = vgg.normalized ? BATCH_SIZE : 2;
  return {
    ...trained,
    format: paperFormat(),
    recolouring: isPublished ? "none" : "any",
    graphs: { regressor: { architecture: whole, inputChannels: 3 } },
    batchSize,
    batchesPerStep: BATCH_SIZE / batchSize,
    targetShapes: { position: [1, 1, 2] },

    examples(annotation, random) {
      const view = paperView(annotation, !isPublished && random.chance(0.5));
      const [bolt, other] = boltsIn(annotation, view, PAPER.side, setting);
      return bolt && !other ? [{ view, encode: ({ position }) => position!.set(bolt.position) }] : [];
    },

    // A squared error spends a short run on the few images in which a distractor is taken for the bolt.
    losses: (tf, { position }, targets) => ({
      position: isPublished
        ? term(tf, 0.5, tf.squaredDifference(position!, targets.position!))
        : term(tf, 1, distanceLoss(tf, position!, targets.position!)),
    }),
  };
}
