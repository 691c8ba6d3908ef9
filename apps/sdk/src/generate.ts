import type { GenerateOptions, GenerateResult, RunningWorker, WorkOptions } from "@boltsight/scene-gen";

export type { GenerateOptions, GenerateResult, RunningWorker, WorkOptions };

/** Renders a labelled dataset into `out`, or finishes the one that the same call began there. */
export async function generate(options: GenerateOptions): Promise<GenerateResult> {
  const { generateDataset } = await import("@boltsight/scene-gen");
  return generateDataset(options);
}

/** Draws the shards that `generate` offers on a queue, until it is closed. */
export async function startWorker(options: WorkOptions): Promise<RunningWorker> {
  const { work } = await import("@boltsight/scene-gen");
  return work(options);
}
