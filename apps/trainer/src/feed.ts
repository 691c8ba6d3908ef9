import { readScaleOf, type Dataset, type RenderedAnnotation } from "@boltsight/dataset";
import { readPhoto } from "@boltsight/formats";
import { Random } from "@boltsight/geometry/random";
import { proposeParts } from "@boltsight/localizer";
import { Pyramid } from "@boltsight/localizer/codec";
import type { PlacedExample, Task } from "@boltsight/models";
import type { Mining } from "./mining.js";

/** Bounds the decoded images held at once, whatever the dataset's size. */
const PIXELS_PER_ROUND = 32e6;
/** Well under what serving asks of a candidate, since near-mistakes on renders are mistakes on photos. */
const MIN_MINED_SCORE = 0.1;

export const MIN_SAMPLES = 10;

/** The dataset's last samples are never trained on: first those that check the training, then any test set. */
export const heldOutCount = ({ manifest }: Dataset): number => Math.max(2, manifest.split.validation);

const trainingCount = (dataset: Dataset) =>
  Math.max(1, dataset.count - dataset.manifest.split.test - heldOutCount(dataset));

export const heldOutAnnotations = (dataset: Dataset): AsyncIterable<RenderedAnnotation> =>
  dataset.annotations(trainingCount(dataset), trainingCount(dataset) + heldOutCount(dataset));

export interface FedImage {
  annotation: RenderedAnnotation;
  pyramid: Pyramid;
}

/** Streams a dataset as rounds of a few decoded images. */
export class Feed {
  readonly #shards: number;
  readonly #roundsPerShard: number;

  private constructor(
    private readonly dataset: Dataset,
    private readonly seed: string,
    private readonly needsDepth: boolean,
    private readonly imagesPerRound: number,
  ) {
    this.#shards = Math.ceil(trainingCount(dataset) / dataset.manifest.shardSize);
    this.#roundsPerShard = Math.ceil(Math.min(dataset.manifest.shardSize, trainingCount(dataset)) / imagesPerRound);
  }

  static async open(dataset: Dataset, seed: string, needsDepth = false): Promise<Feed> {
    const [width, height] = (await dataset.readShard(0))[0]!.sizePx;
    return new Feed(dataset, seed, needsDepth, Math.ceil(PIXELS_PER_ROUND / (width * height)));
  }

  get roundsPerEpoch(): number {
    return this.#shards * this.#roundsPerShard;
  }

  async round(round: number): Promise<FedImage[]> {
    const order = new Random(this.seed, "epoch", Math.floor(round / this.roundsPerEpoch)).shuffle([
      ...Array(this.roundsPerEpoch).keys(),
    ]);
    const slice = order[round % this.roundsPerEpoch]!;
    const shard = await this.dataset.readShard(Math.floor(slice / this.#roundsPerShard));
    const limit = trainingCount(this.dataset);
    return this.#decode(
      shard.filter(({ index }, at) => index < limit && at % this.#roundsPerShard === slice % this.#roundsPerShard),
    );
  }

  async heldOut(): Promise<FedImage[]> {
    const annotations: RenderedAnnotation[] = [];
    for await (const annotation of heldOutAnnotations(this.dataset)) {
      if (annotations.push(annotation) >= this.imagesPerRound) break;
    }
    return this.#decode(annotations);
  }

  #decode(annotations: RenderedAnnotation[]): Promise<FedImage[]> {
    return Promise.all(
      annotations.map(async (annotation) => {
        const photo = await readPhoto(this.dataset.imagePath(annotation));
        const scale = this.needsDepth ? await readScaleOf(annotation, this.dataset) : null;
        return { annotation, pyramid: new Pyramid(photo, scale?.depth) };
      }),
    );
  }
}

/** What a task makes of these images, shuffled together. */
export async function examplesIn(
  images: FedImage[],
  task: Task,
  random: Random,
  mining: Mining | null,
): Promise<PlacedExample[]> {
  const examples: PlacedExample[] = [];
  for (const { annotation, pyramid } of images) {
    const candidates =
      mining && random.chance(mining.share) ? await proposeParts(mining.detector, pyramid, MIN_MINED_SCORE) : [];
    examples.push(...task.examples(annotation, random, candidates).map((example) => ({ ...example, pyramid })));
  }
  return random.shuffle(examples);
}

/** Whole batches only, as each new shape costs TensorFlow a set-up; the last is filled from the first. */
export function inBatches<T>(items: T[], batchSize: number): T[][] {
  return Array.from({ length: items.length && Math.max(1, Math.round(items.length / batchSize)) }, (_, batch) =>
    Array.from({ length: batchSize }, (_, at) => items[(batch * batchSize + at) % items.length]!),
  );
}
