import { Random } from "@boltsight/geometry/random";
import { openModelFolder } from "@boltsight/localizer";
import { decodeSafetensors, freshWeights, inherit, type Stage, type Weights } from "@boltsight/models";
import { readWeightsFile } from "./checkpoint.js";
import type { LaneJob } from "./lanes.js";
import { readVgg16 } from "./pretrained.js";
import { bestWeightsFile } from "./run-folder.js";

/** Fresh weights, replaced where they fit by ImageNet's, an earlier stage's, and those of the model it starts from. */
export async function startingWeights(stage: Stage, { dir, run, from, pretrained }: LaneJob): Promise<Weights> {
  const weights = freshWeights(stage, new Random(run.seed, stage.network, "weights"));
  if (pretrained !== null) inherit(weights, await readVgg16(pretrained));
  if (stage.follows) {
    const earlier = (await readWeightsFile(bestWeightsFile(dir, stage.follows))).weights;
    // The detector's fully connected layers look at one region, and are of no use for a whole image.
    inherit(weights, new Map([...earlier].filter(([name]) => !name.startsWith("fc"))));
  }
  const start = from === null ? null : await openModelFolder(from);
  const file = `${stage.network}.safetensors`;
  if (start?.manifest.files[file]) inherit(weights, decodeSafetensors(await start.read(file)).weights);
  return weights;
}
