import { hasShard, isDataset, readDatasetManifest, writeDatasetManifest } from "@boltsight/dataset";
import {
  explainFileError,
  InputError,
  obtainChrome,
  productVersion,
  silentReporter,
  type Reporter,
} from "@boltsight/runtime";
import { Worker } from "bullmq";
import { defaultWorkers, Studio } from "../studio.js";
import { readSupplies } from "../supplies.js";
import { connect, planFingerprint, QUEUE_NAME, type ShardJob } from "./connection.js";

export interface WorkOptions {
  /** A Redis or Valkey URL. */
  queue: string;
  /** Browsers that draw at once. */
  workers?: number;
  reporter?: Reporter;
}

export interface RunningWorker {
  /** Finishes the shard in hand, and stops. */
  close(): Promise<void>;
}

/** A killed worker's shard goes to another within the sum of these. */
const LEASE = { lockDuration: 10_000, stalledInterval: 3000, maxStalledCount: 10 };
const PICTURE_TIMEOUT_MS = 60_000;

/** Draws whatever shards `generate` offers on a queue, one at a time, until it is closed. */
export async function work({
  queue,
  workers = defaultWorkers(),
  reporter = silentReporter,
}: WorkOptions): Promise<RunningWorker> {
  await obtainChrome(reporter);
  const redis = await connect(queue, reporter);
  let open: { key: string; studio: Studio } | null = null;
  async function closeStudio(): Promise<void> {
    const last = open;
    open = null;
    await last?.studio.close();
  }

  async function draw({ dir, plan, shard }: ShardJob): Promise<void> {
    if (!isDataset(dir))
      throw new InputError(`${dir} is not on its machine; share the folder under the same path everywhere`);
    const manifest = await readDatasetManifest(dir);
    if (manifest.productVersion !== productVersion) {
      throw new InputError(
        `it has boltsight ${productVersion}, and the dataset is of ${manifest.productVersion}; use one version`,
      );
    }
    // The job may have outlived its dataset, or have been done by a worker that was thought dead.
    if (planFingerprint(dir, manifest) !== plan || hasShard(dir, shard)) return;
    const key = JSON.stringify({ ...manifest, dir, renderer: null });
    if (open?.key !== key) {
      await closeStudio();
      const supplies = await readSupplies(dir, manifest.supplies);
      open = {
        key,
        studio: await Studio.open(dir, manifest, supplies, { workers, reporter, timeoutMs: PICTURE_TIMEOUT_MS }),
      };
    }
    if (manifest.renderer === null) await writeDatasetManifest(dir, { ...manifest, renderer: open.studio.renderer });
    reporter.note(`Drawing shard ${shard} of ${dir}`);
    await open.studio.draw([shard], () => {});
  }

  const worker = new Worker<ShardJob>(
    QUEUE_NAME,
    ({ data }) =>
      draw(data).catch(async (caught: unknown) => {
        const error = explainFileError(caught) as Error;
        reporter.note(`Shard ${data.shard} failed: ${error.message}`);
        await closeStudio();
        throw error;
      }),
    { connection: redis, ...LEASE },
  );
  // The connection reports its own troubles, and a lost lease only means that a shard is drawn twice.
  worker.on("error", () => {});
  await worker.waitUntilReady();
  reporter.note("Waiting for shards");
  return {
    async close() {
      await worker.close(redis.status !== "ready");
      await closeStudio();
      redis.disconnect();
    },
  };
}
