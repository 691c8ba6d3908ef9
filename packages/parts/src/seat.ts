import { add3, length2, rotationToZ, scale3, sub3, transform3, type Pose, type Vec3 } from "@boltsight/geometry";
import { EigenvalueDecomposition, Matrix } from "ml-matrix";
import { areaOf, middleOf, normalOf, trianglesOf, type Triangle } from "./mass.js";
import { boundsOf, movedMesh, pointsOf, type Mesh } from "./mesh.js";

/** A head or a collar is this much wider than what passes through the hole. */
const HEAD_OVER_SHANK = 1.25;
const [SLICES, SHANK_SLICES] = [40, 16];

const radiusOf = ([x, y]: Vec3) => length2([x, y]);

/** The surface's principal axis that differs most from the other two, which are alike in anything turned. */
function axisOf(triangles: Triangle[]): Vec3 {
  const areas = triangles.map(areaOf);
  const total = areas.reduce((sum, area) => sum + area, 0);
  const mean = triangles.reduce<Vec3>((sum, it, at) => add3(sum, scale3(middleOf(it), areas[at]! / total)), [0, 0, 0]);
  const moments = Matrix.zeros(3, 3);
  triangles.forEach((triangle, at) => {
    // The edges' midpoints integrate a quadratic exactly.
    triangle.forEach((corner, side) => {
      const offset = Matrix.columnVector(sub3(scale3(add3(corner, triangle[(side + 1) % 3]!), 0.5), mean));
      moments.add(offset.mmul(offset.transpose()).mul(areas[at]!));
    });
  });
  const { realEigenvalues, eigenvectorMatrix } = new EigenvalueDecomposition(moments, { assumeSymmetric: true });
  const [least, middle, most] = realEigenvalues as Vec3;
  return eigenvectorMatrix.getColumn(middle / least > most / middle ? 0 : 2) as Vec3;
}

/** The greatest radius in each of some slices, from the bottom up. Edges are cut, as a long shank has vertices only at its ends. */
function radiusProfile(triangles: Triangle[], bottomMm: number, lengthMm: number): number[] {
  const edges = triangles.flatMap((corners) => corners.map((corner, at) => [corner, corners[(at + 1) % 3]!] as const));
  return Array.from({ length: SLICES }, (_, slice) => {
    const zMm = bottomMm + (lengthMm * (slice + 0.5)) / SLICES;
    return edges.reduce((most, [from, to]) => {
      const share = (zMm - from[2]) / (to[2] - from[2]);
      return share >= 0 && share <= 1 ? Math.max(most, radiusOf(add3(from, scale3(sub3(to, from), share)))) : most;
    }, 0);
  });
}

function seatWith(up: Vec3, mesh: Mesh): Pose & { topHeaviness: number } {
  const rotation = rotationToZ(up);
  const { centre, size } = boundsOf(pointsOf(mesh).map((point) => transform3(rotation, point)));
  const upright = movedMesh(mesh, { rotation, translationMm: [-centre[0], -centre[1], 0] });
  const [triangles, bottomMm] = [trianglesOf(upright), centre[2] - size[2] / 2];
  const radii = radiusProfile(triangles, bottomMm, size[2]);
  const shankMm = Math.max(...radii.slice(0, SHANK_SLICES));
  const wide = pointsOf(upright).filter((point) => radiusOf(point) > HEAD_OVER_SHANK * shankMm);
  // A countersunk head has no flat underside, and sinks until little of it shows.
  const slanted = triangles.reduce((sum, triangle) => {
    const [down, twiceArea] = [-normalOf(triangle)[2], 2 * areaOf(triangle)];
    const isUnderHead = radiusOf(middleOf(triangle)) > 1.1 * shankMm && down > 0.4 * twiceArea;
    return isUnderHead ? sum + (down < 0.9 * twiceArea ? down : -down) : sum;
  }, 0);
  const undersideMm = slanted > 0 ? bottomMm + size[2] - 0.1 * shankMm : Math.min(...wide.map(([, , z]) => z));
  return {
    rotation,
    translationMm: [-centre[0], -centre[1], wide.length === 0 ? -bottomMm : -undersideMm],
    topHeaviness: radii.reduce((sum, radius, slice) => sum + radius ** 2 * (slice + 0.5 - SLICES / 2), 0),
  };
}

/** From a fastener's own frame to one with its axis along z, its wider end up, and the underside of that at z = 0. */
export function seatOf(mesh: Mesh): Pose {
  const axis = axisOf(trianglesOf(mesh));
  const [one, other] = [seatWith(axis, mesh), seatWith(scale3(axis, -1), mesh)];
  return one.topHeaviness >= other.topHeaviness ? one : other;
}
