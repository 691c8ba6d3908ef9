import type { Quad } from "./polygon.js";
import { cross3, dot3, multiply3, transform3, transpose3, type Mat3, type Vec2, type Vec3 } from "./vector.js";

/** A projective map between two planes, acting on (x, y, 1). */
export type Homography = Mat3;

const rowsOf = (m: Mat3): [Vec3, Vec3, Vec3] => [
  [m[0], m[1], m[2]],
  [m[3], m[4], m[5]],
  [m[6], m[7], m[8]],
];

export const matrixFromColumns = (a: Vec3, b: Vec3, c: Vec3): Mat3 => transpose3([...a, ...b, ...c]);

export function invert3(m: Mat3): Mat3 {
  const [a, b, c] = rowsOf(m);
  const determinant = dot3(a, cross3(b, c));
  return matrixFromColumns(cross3(b, c), cross3(c, a), cross3(a, b)).map((value) => value / determinant) as Mat3;
}

export function applyHomography(h: Homography, [x, y]: Vec2): Vec2 {
  const w = h[6] * x + h[7] * y + h[8];
  return [(h[0] * x + h[1] * y + h[2]) / w, (h[3] * x + h[4] * y + h[5]) / w];
}

/** Takes the three unit vectors and their sum to the quad's corners. */
function fromBasis([a, b, c, d]: Quad): Homography {
  const weights = transform3(invert3(matrixFromColumns([...a, 1], [...b, 1], [...c, 1])), [...d, 1]);
  const column = ([x, y]: Vec2, weight: number): Vec3 => [x * weight, y * weight, weight];
  return matrixFromColumns(column(a, weights[0]), column(b, weights[1]), column(c, weights[2]));
}

/** Takes each corner to its counterpart. Its third coordinate is positive on the last corner's side of the horizon. */
export const homographyBetween = (from: Quad, to: Quad): Homography =>
  multiply3(fromBasis(to), invert3(fromBasis(from)));
