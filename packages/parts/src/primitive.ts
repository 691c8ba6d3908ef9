import type { Vec3 } from "@boltsight/geometry";
import { lathe, type Ring } from "./lathe.js";
import { circlePoints, VERTEX_STRIDE, type Mesh } from "./mesh.js";

export const PRIMITIVE_KINDS = ["cube", "sphere", "cylinder", "cone"] as const;
export type PrimitiveKind = (typeof PRIMITIVE_KINDS)[number];

/** Stands on z = 0, centred on the z axis. */
export interface Primitive {
  type: PrimitiveKind;
  sizeMm: Vec3;
}

const SPHERE_BANDS = 8;

// prettier-ignore
const UNIT_PROFILES: Record<PrimitiveKind, Ring[]> = {
  cube: [{ radiusMm: 0, zMm: 0 }, { radiusMm: 0.5, zMm: 0, section: "square" }, { radiusMm: 0.5, zMm: 1, section: "square" }, { radiusMm: 0, zMm: 1 }],
  cylinder: [{ radiusMm: 0, zMm: 0 }, { radiusMm: 0.5, zMm: 0 }, { radiusMm: 0.5, zMm: 1 }, { radiusMm: 0, zMm: 1 }],
  cone: [{ radiusMm: 0, zMm: 0 }, { radiusMm: 0.5, zMm: 0 }, { radiusMm: 0, zMm: 1 }],
  sphere: circlePoints(2 * SPHERE_BANDS).slice(0, SPHERE_BANDS + 1).map(([cos, sin], band) => {
    const pole = band % SPHERE_BANDS === 0;
    return { radiusMm: pole ? 0 : sin / 2, zMm: (1 - cos) / 2, smooth: !pole };
  }),
};

export function primitiveMesh({ type, sizeMm }: Primitive, detail: number): Mesh {
  const mesh = lathe(UNIT_PROFILES[type], type === "cube" ? 1 : detail);
  for (let at = 0; at < mesh.vertices.length; at += VERTEX_STRIDE) {
    for (let axis = 0; axis < 3; axis++) {
      mesh.vertices[at + axis]! *= sizeMm[axis]!;
      mesh.vertices[at + 3 + axis]! /= sizeMm[axis]!;
    }
  }
  return mesh;
}
