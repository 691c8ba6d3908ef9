import { IDENTITY3, multiply3, normalize3, rotationAboutZ, rotationToZ, scale3, sub3 } from "@boltsight/geometry";
import { transform3, type Vec3 } from "@boltsight/geometry";
import { Random, repeat } from "@boltsight/geometry/random";
import { lathe, type Ring } from "./lathe.js";
import { boundsOf, circlePoints, movedMesh, pointsOf, vertexCountOf, VERTEX_STRIDE, type Mesh } from "./mesh.js";
import { primitiveMesh } from "./primitive.js";

/** A bottle, a knob or a vase; an open one is a cup or a bowl. */
function turnedProfile(random: Random): Ring[] {
  const [steps, smooth] = [random.integer(2, 4), random.chance(0.6)];
  const wall = repeat(steps + 1, (step): Ring => {
    const isEnd = step === 0 || step === steps;
    return { radiusMm: random.between(step === steps ? 0.12 : 0.25, 0.5), zMm: step / steps, smooth: smooth && !isEnd };
  });
  const lipMm = wall.at(-1)!.radiusMm * 0.88;
  const hollow = [
    { radiusMm: lipMm, zMm: 1 },
    { radiusMm: lipMm * 0.6, zMm: 1 - 0.7 / steps, light: 0.4 },
    { radiusMm: 0, zMm: 1 - 0.8 / steps, light: 0.4 },
  ];
  return [{ radiusMm: 0, zMm: 0 }, ...wall, ...(random.chance(0.3) ? hollow : [{ radiusMm: 0, zMm: 1 }])];
}

function hoopProfile(random: Random): Ring[] {
  const thickness = random.between(0.04, 0.14);
  const circle = circlePoints(5);
  return [...circle, circle[0]!].map(([cos, sin], at) => ({
    radiusMm: 0.5 - thickness * (1 - cos),
    zMm: 0.5 + thickness * sin,
    smooth: at % circle.length > 0,
  }));
}

/** A grommet, a spool or a roll of tape. */
function tubeProfile(random: Random): Ring[] {
  const [boreMm, topMm] = [random.between(0.12, 0.35), random.between(0.4, 1)];
  return [
    { radiusMm: 0.5, zMm: 0 },
    { radiusMm: 0.5, zMm: topMm },
    { radiusMm: boreMm, zMm: topMm },
    { radiusMm: boreMm, zMm: 0, light: 0.25 },
    { radiusMm: 0, zMm: 0, light: 0.25 },
  ];
}

/** Fits the unit cube that stands on the origin. */
function anyPiece(random: Random, detail: number): Mesh {
  const type = random.choose({ cube: 4, sphere: 2.5, cylinder: 2, cone: 0.7, turned: 3, hoop: 1, tube: 1.5 });
  if (type === "tube") return lathe(tubeProfile(random), detail);
  if (type === "turned") return lathe(turnedProfile(random), detail);
  return type === "hoop" ? lathe(hoopProfile(random), detail) : primitiveMesh({ type, sizeMm: [1, 1, 1] }, detail);
}

function anyPaint(random: Random): Vec3 {
  const [level, purity] = [random.between(0.1, 0.95), random.chance(0.3) ? 0.1 : random.between(0.5, 1)];
  return random.shuffle([1, 1 - purity * random.next(), 1 - purity]).map((share) => share * level) as Vec3;
}

function assemble(seed: number, detail: number, leastPieces: number): Mesh {
  const random = new Random("item", seed);
  const palette = repeat(random.integer(1, 3), () => anyPaint(random));
  const whole = { vertices: [] as number[], indices: [] as number[], paint: [] as number[] };
  const anywhere = (reach: number) => repeat(3, () => random.within(reach)) as Vec3;
  for (let piece = 0, pieces = random.integer(leastPieces, 5); piece < pieces; piece++) {
    const isBody = piece === 0;
    const width = isBody ? random.between(0.5, 1) : random.scale(0.12, 0.7);
    const size: Vec3 = [width, width * (random.chance(0.5) ? 1 : random.between(0.5, 1)), random.between(0.3, 1)];
    const square: Vec3[] = [
      [0, 0, 1],
      [1, 0, 0],
      [0, 1, 0],
    ];
    const up = random.chance(0.7) ? random.pick(square) : normalize3(anywhere(1));
    const rotation = multiply3(rotationToZ(up), rotationAboutZ(random.chance(0.7) ? 0 : random.angle()));
    const translationMm = sub3(
      anywhere(isBody ? 0 : 0.33).map((offset) => (random.chance(0.3) ? 0 : offset)) as Vec3,
      transform3(rotation, [0, 0, size[2] / 2]),
    );
    const mesh = movedMesh(anyPiece(random, detail), { rotation, translationMm }, size);
    const [first, colour] = [vertexCountOf(whole), isBody ? palette[0]! : random.pick(palette)];
    whole.indices.push(...mesh.indices.map((index) => first + index));
    whole.vertices.push(...mesh.vertices);
    for (let at = 0; at < mesh.vertices.length; at += VERTEX_STRIDE) whole.paint.push(...colour, 0, 0, -1);
  }
  return whole;
}

/** Up to five simple bodies, joined and painted. The seed decides all but the size. */
export function itemMesh(seed: number, sizeMm: Vec3, detail: number, leastPieces = 1): Mesh {
  const mesh = assemble(seed, detail, leastPieces);
  const { centre, size } = boundsOf(pointsOf(mesh));
  const stretch = sizeMm.map((lengthMm, axis) => lengthMm / size[axis]!) as Vec3;
  const corner = centre.map((at, axis) => (at - (axis === 2 ? size[2] / 2 : 0)) * stretch[axis]!) as Vec3;
  return movedMesh(mesh, { rotation: IDENTITY3, translationMm: scale3(corner, -1) }, stretch);
}
