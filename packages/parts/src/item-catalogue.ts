import type { Vec3 } from "@boltsight/geometry";
import { Random } from "@boltsight/geometry/random";
import { itemMesh } from "./item.js";
import { looseModel, type Model } from "./model.js";

const DETAIL = 2;
/** Two plain cylinders would be too much alike. */
const LEAST_PIECES = 3;
const LONGEST_MM = { least: 60, most: 110 };

/** Made-up objects of about a mug's size, named `item-01` onwards. They are the same in every dataset. */
export function itemCatalogue(count: number): Promise<Model[]> {
  const items = Array.from({ length: count }, (_, at) => {
    const random = new Random("item catalogue", at);
    const longestMm = random.between(LONGEST_MM.least, LONGEST_MM.most);
    const shares = [1, random.between(0.55, 1), random.between(0.45, 0.9)];
    const sizeMm = shares.map((share) => share * longestMm) as Vec3;
    return looseModel(`item-${String(at + 1).padStart(2, "0")}`, itemMesh(at, sizeMm, DETAIL, LEAST_PIECES));
  });
  return Promise.all(items);
}
