import { existsSync } from "node:fs";
import { join } from "node:path";
import type { DatasetManifest } from "./schema.js";

export const MANIFEST_FILE = "dataset.json";

export type Sharding = Pick<DatasetManifest, "count" | "shardSize">;

export const shardName = (shard: number): string => String(shard).padStart(5, "0");

export const countShards = ({ count, shardSize }: Sharding): number => Math.ceil(count / shardSize);

export function samplesOfShard({ count, shardSize }: Sharding, shard: number): number[] {
  const first = shard * shardSize;
  return Array.from({ length: Math.min(shardSize, count - first) }, (_, offset) => first + offset);
}

/** Written after the shard's images, so it marks the shard as finished. */
export const labelsFile = (shard: number): string => `labels/${shardName(shard)}.json`;

export const imageFolder = (shard: number): string => `images/${shardName(shard)}`;

export const imageFile = ({ shardSize }: Sharding, index: number): string =>
  `${imageFolder(Math.floor(index / shardSize))}/${String(index).padStart(7, "0")}.jpg`;

export const hasShard = (dir: string, shard: number): boolean =>
  [labelsFile(shard), imageFolder(shard)].every((path) => existsSync(join(dir, path)));

export const missingShards = (dir: string, sharding: Sharding): number[] =>
  Array.from({ length: countShards(sharding) }, (_, shard) => shard).filter((shard) => !hasShard(dir, shard));

export const depthFile = (image: string): string => image.replace(/\.jpg$/, ".depth.png");
