export type Vec2 = [number, number];
export type Vec3 = [number, number, number];
/** Row-major. */
export type Mat3 = [number, number, number, number, number, number, number, number, number];

export const toRadians = (degrees: number): number => (degrees * Math.PI) / 180;
export const toDegrees = (radians: number): number => (radians * 180) / Math.PI;
export const clamp = (value: number, low: number, high: number): number => Math.min(high, Math.max(low, value));

export const add2 = (a: Vec2, b: Vec2): Vec2 => [a[0] + b[0], a[1] + b[1]];
export const sub2 = (a: Vec2, b: Vec2): Vec2 => [a[0] - b[0], a[1] - b[1]];
export const scale2 = (a: Vec2, factor: number): Vec2 => [a[0] * factor, a[1] * factor];
export const dot2 = (a: Vec2, b: Vec2): number => a[0] * b[0] + a[1] * b[1];
export const cross2 = (a: Vec2, b: Vec2): number => a[0] * b[1] - a[1] * b[0];
export const length2 = (a: Vec2): number => Math.sqrt(dot2(a, a));
export const distance2 = (a: Vec2, b: Vec2): number => Math.sqrt((a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2);
export const normalize2 = (a: Vec2): Vec2 => scale2(a, 1 / length2(a));
export const lerp2 = (a: Vec2, b: Vec2, t: number): Vec2 => add2(a, scale2(sub2(b, a), t));

export const add3 = (a: Vec3, b: Vec3): Vec3 => [a[0] + b[0], a[1] + b[1], a[2] + b[2]];
export const sub3 = (a: Vec3, b: Vec3): Vec3 => [a[0] - b[0], a[1] - b[1], a[2] - b[2]];
export const scale3 = (a: Vec3, factor: number): Vec3 => [a[0] * factor, a[1] * factor, a[2] * factor];
export const dot3 = (a: Vec3, b: Vec3): number => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
export const length3 = (a: Vec3): number => Math.sqrt(dot3(a, a));
export const normalize3 = (a: Vec3): Vec3 => scale3(a, 1 / length3(a));
export const cross3 = (a: Vec3, b: Vec3): Vec3 => [
  a[1] * b[2] - a[2] * b[1],
  a[2] * b[0] - a[0] * b[2],
  a[0] * b[1] - a[1] * b[0],
];

export const transform3 = (m: Mat3, [x, y, z]: Vec3): Vec3 => [
  m[0] * x + m[1] * y + m[2] * z,
  m[3] * x + m[4] * y + m[5] * z,
  m[6] * x + m[7] * y + m[8] * z,
];
export const transpose3 = (m: Mat3): Mat3 => [m[0], m[3], m[6], m[1], m[4], m[7], m[2], m[5], m[8]];

export const IDENTITY3: Mat3 = [1, 0, 0, 0, 1, 0, 0, 0, 1];

/** The map that applies `inner` first. */
export function multiply3(outer: Mat3, inner: Mat3): Mat3 {
  const row = (at: number) => transform3(transpose3(inner), outer.slice(at, at + 3) as Vec3);
  return [...row(0), ...row(3), ...row(6)];
}

/** A rotation that takes `up`, a unit vector, to +z. */
export function rotationToZ(up: Vec3): Mat3 {
  const side = normalize3(cross3(Math.abs(up[0]) < 0.9 ? [1, 0, 0] : [0, 1, 0], up));
  return [...side, ...cross3(up, side), ...up];
}

export function rotationAboutZ(angleRad: number): Mat3 {
  const [cos, sin] = [Math.cos(angleRad), Math.sin(angleRad)];
  return [cos, -sin, 0, sin, cos, 0, 0, 0, 1];
}

export function distanceToSegment(point: Vec2, [start, end]: [Vec2, Vec2]): number {
  const along = sub2(end, start);
  return distance2(point, lerp2(start, end, clamp(dot2(sub2(point, start), along) / (dot2(along, along) || 1), 0, 1)));
}
