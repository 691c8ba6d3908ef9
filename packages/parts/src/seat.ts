import { add3, dot3, length2, rotationToZ, scale3, sub3, transform3, type Pose, type Vec3 } from "@boltsight/geometry";
import { EigenvalueDecomposition, Matrix } from "ml-matrix";
import { areaOf, middleOf, normalOf, trianglesOf, type Triangle } from "./mass.js";
import { boundsOf, pointsOf, type Mesh } from "./mesh.js";

/** A head or a collar is this much wider than what passes through the hole. */
const HEAD_OVER_SHANK = 1.25;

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

/** From a fastener's own frame to one with its axis along z, its wider end up, and the underside of that at z = 0. */
export function seatOf(mesh: Mesh): Pose {
  const triangles = trianglesOf(mesh);
  const axis = axisOf(triangles);
  const [seat] = [axis, scale3(axis, -1)]
    .map((up) => {
      const rotation = rotationToZ(up);
      const points = pointsOf(mesh).map((point) => transform3(rotation, point));
      const { centre, size } = boundsOf(points);
      const radiusOf = ([x, y]: Vec3) => length2([x - centre[0], y - centre[1]]);
      const bottom = centre[2] - size[2] / 2;
      const footMm = Math.max(...points.filter(([, , z]) => z < bottom + 0.2 * size[2]).map(radiusOf));
      const wide = points.filter((point) => radiusOf(point) > HEAD_OVER_SHANK * footMm).map(([, , z]) => z);
      // A countersunk head has no flat underside, and sinks until little of it shows.
      const slantedMm = triangles.reduce((sum, triangle) => {
        const [down, twiceArea] = [-dot3(normalOf(triangle), up), 2 * areaOf(triangle)];
        const isWide = radiusOf(transform3(rotation, middleOf(triangle))) > 1.1 * footMm;
        return isWide && down > 0.4 * twiceArea ? sum + (down < 0.9 * twiceArea ? down : -down) : sum;
      }, 0);
      const top = bottom + size[2];
      const seatMm = wide.length === 0 ? bottom : slantedMm > 0 ? top - 0.1 * footMm : Math.min(...wide);
      return { footMm, rotation, translationMm: [-centre[0], -centre[1], -seatMm] as Vec3 };
    })
    .sort((a, b) => a.footMm - b.footMm);
  return { rotation: seat!.rotation, translationMm: seat!.translationMm };
}
