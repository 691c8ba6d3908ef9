import { createHash } from "node:crypto";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";

/** Every file and folder, hidden ones included. */
export const fingerprint = (dir) =>
  Object.fromEntries(
    readdirSync(dir, { recursive: true }).map((name) => {
      const path = join(dir, name);
      return [name, statSync(path).isFile() ? createHash("sha1").update(readFileSync(path)).digest("hex") : "folder"];
    }),
  );
