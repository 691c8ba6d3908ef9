import { add3, cross3, dot3, length3, scale3, sub3, type Vec3 } from "@boltsight/geometry";
import { pointsOf, type Mesh } from "./mesh.js";

export type Triangle = [Vec3, Vec3, Vec3];

export function trianglesOf(mesh: Mesh): Triangle[] {
  const points = pointsOf(mesh);
  return Array.from(
    { length: mesh.indices.length / 3 },
    (_, at) => [0, 1, 2].map((corner) => points[mesh.indices[at * 3 + corner]!]!) as Triangle,
  );
}

/** As long as twice the triangle's area. */
export const normalOf = ([a, b, c]: Triangle): Vec3 => cross3(sub3(b, a), sub3(c, a));

export const areaOf = (triangle: Triangle): number => length3(normalOf(triangle)) / 2;

export const middleOf = ([a, b, c]: Triangle): Vec3 => scale3(add3(a, add3(b, c)), 1 / 3);

/** Of the solid that the triangles enclose. The volume is negative if they face inwards. */
export function massOf(triangles: Triangle[]): { volume: number; centre: Vec3 } {
  let [volume, moment]: [number, Vec3] = [0, [0, 0, 0]];
  for (const triangle of triangles) {
    const cone = dot3(triangle[0], normalOf(triangle)) / 6;
    volume += cone;
    moment = add3(moment, scale3(middleOf(triangle), 0.75 * cone));
  }
  return { volume, centre: scale3(moment, 1 / volume) };
}
