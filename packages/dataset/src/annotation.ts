import type { Box, Camera, Mat3, Quad, Vec2, Vec3 } from "@boltsight/geometry";

export interface FastenerLabel {
  kind: string;
  size: string;
  threadMm: number;
  plainMm: number;
  washer: boolean;
  variant: number;
}

/**
 * One part in one image. Millimetres are in the workpiece frame. Renders fill in everything;
 * labels from other tools leave out what they do not know.
 */
export interface PartLabel {
  class: string;
  /** Around what shows. */
  boxPx: Box;
  /** Around the whole part, hidden and out-of-frame pieces included. */
  fullBoxPx?: Box;
  visibleFraction?: number;
  mounted?: boolean;
  /** False for a part on the table, or on a second plate. */
  onWorkpiece?: boolean;
  /** Mounted: where the axis meets the surface. Loose: the axis at the head's end. */
  basePx?: Vec2;
  /** The other end of the axis. */
  tipPx?: Vec2;
  /** The points that `basePx` and `tipPx` show. */
  baseMm?: Vec3;
  tipMm?: Vec3;
  /** The z of the surface under the part: 0 on the workpiece. */
  surfaceMm?: number;
  /** Mounted: the base. Loose: midway between `baseMm` and `tipMm`. */
  positionMm?: Vec3;
  /** As printed by a paper, where that differs from the measured position. */
  publishedPositionMm?: Vec2;
  /** Null for a loose part. */
  heightMm?: number | null;
  /** Null for a loose part that is not a bolt. Its base and tip are then both its centre. */
  axis?: Vec3 | null;
  /** The shank's nominal diameter. */
  diameterMm?: number;
  /** The part's greatest width across its axis. */
  widthMm?: number;
  /** With `cameraRotation`, the pose in the camera's frame of the part's mesh, whose origin is its position. */
  cameraPositionMm?: Vec3;
  cameraRotation?: Mat3;
  /** The median z, in the camera's frame, of what shows. */
  surfaceDepthMm?: number;
  /** What shows, as COCO's packed run lengths. */
  mask?: string;
  /** What a fastener's mesh is built from; null for a part that is one of the dataset's meshes. */
  shape?: FastenerLabel | null;
}

/** One straight edge of a top face, as its drawing has it: without chips, and run out to sharp corners. */
export interface EdgeLabel {
  /** Evenly spaced in millimetres, corner to corner, since the lens bends the line. */
  pointsPx: Vec2[];
  /** One character a point: "1" where the edge shows; "0" where it is covered, rounded off or out of frame. */
  shows: string;
}

/** A plate's top face, whatever lies on it. */
export interface FaceLabel {
  outlinePx: Vec2[];
  /** Near, right, far and left, anticlockwise on screen; none if the face is round. */
  edges: EdgeLabel[];
}

export interface Annotation {
  /** Relative to the dataset's folder or COCO file. */
  image: string;
  /** A 16-bit image beside it, and what one of its units stands for. */
  depth?: { image: string; stepMm: number };
  sizePx: Vec2;
  /** Posed in the workpiece frame. */
  camera?: Camera;
  /** Null unless the scene holds exactly one plate, and that is a rectangle. */
  workpiece: { sizeMm: Vec2; cornersPx: Quad } | null;
  /** The workpiece's first. */
  faces?: FaceLabel[];
  /** The subset that the image is also scored in. */
  testSet?: string;
  parts: PartLabel[];
}

/** A part in a render, where everything is known. */
export type RenderedPart = Required<Omit<PartLabel, "publishedPositionMm">>;

export interface RenderedAnnotation extends Annotation {
  index: number;
  camera: Camera;
  faces: FaceLabel[];
  parts: RenderedPart[];
}
