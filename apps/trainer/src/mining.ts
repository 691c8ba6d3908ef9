import { existsSync, statSync } from "node:fs";
import { openNetwork, type Network } from "@boltsight/localizer";
import { geometricTasks, toOnnx, type Weights } from "@boltsight/models";
import { readWeightsFile } from "./checkpoint.js";

export interface Mining {
  detector: Network;
  share: number;
}

const { architecture } = geometricTasks([]).detector;

/** Keeps a detector open for finding hard negatives, and replaces it as better weights come. */
export class Miner {
  #mining: Mining | null = null;
  #version = "";

  constructor(
    private readonly share: number,
    private readonly threads: number,
  ) {}

  async with(weights: Weights): Promise<Mining> {
    await this.close();
    return (this.#mining = {
      detector: await openNetwork(toOnnx(architecture, weights), this.threads),
      share: this.share,
    });
  }

  /** With the first of these files that exists, as it is now. */
  async withLatest(paths: string[]): Promise<Mining | null> {
    const path = paths.find((it) => existsSync(it));
    const version = path ? `${path} ${statSync(path).mtimeMs}` : "";
    if (!path || version === this.#version) return this.#mining;
    this.#version = version;
    return this.with((await readWeightsFile(path)).weights);
  }

  async close(): Promise<void> {
    await this.#mining?.detector.close();
    this.#mining = null;
  }
}
