import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export async function inScratch(work) {
  const dir = mkdtempSync(join(tmpdir(), "boltsight-bench-"));
  try {
    return await work(dir);
  } finally {
    rmSync(dir, { recursive: true, maxRetries: 3 });
  }
}

export const printRow = (...cells) => console.log(`| ${cells.join(" | ")} |`);

export function printHead(...names) {
  printRow(...names);
  printRow(...names.map(() => "---"));
}

/** The path of a set of real photos, which are kept outside the repository. */
export function realSet(name) {
  if (process.env.BOLTSIGHT_REFERENCE) return join(process.env.BOLTSIGHT_REFERENCE, "real", name);
  console.error("This needs real photos; set BOLTSIGHT_REFERENCE");
  process.exit(2);
}
