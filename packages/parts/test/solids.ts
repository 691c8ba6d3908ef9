// Small CAD files, written by three's exporters.
import { BoxGeometry, CylinderGeometry, Mesh } from "three";
import { STLExporter } from "three/addons/exporters/STLExporter.js";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";

export function stlOf(geometry, binary = true) {
  const stored = new STLExporter().parse(new Mesh(geometry), { binary });
  return binary ? Buffer.from(stored.buffer) : stored;
}

export const brick = (scale = 1) => new BoxGeometry(60 * scale, 30 * scale, 10 * scale).translate(100 * scale, 0, 0);

/** A pointed 6 × 20 shank under a 10 × 4 head, lying askew with its head towards -y. */
export const screw = () =>
  mergeGeometries([
    new CylinderGeometry(3, 3, 20, 32),
    new CylinderGeometry(0, 3, 7, 32).translate(0, 13.5, 0),
    new CylinderGeometry(5, 5, 4, 32).translate(0, -12, 0),
  ])
    .rotateZ(0.4)
    .translate(7, 8, 9);

export const bracket = () =>
  mergeGeometries([new BoxGeometry(60, 30, 6), new BoxGeometry(6, 30, 40).translate(27, 0, 20)]);
