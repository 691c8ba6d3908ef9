import type { Intrinsics, Vec2, Vec3 } from "@boltsight/geometry";
import type { DepthImage } from "./depth.js";

export interface ReferencePoint {
  px: Vec2;
  mm: Vec2 | Vec3;
}

/** A calibration as its file gives it, before it is fitted to a photo's size. */
export interface Calibration extends Intrinsics {
  sizePx: Vec2 | null;
  /** What one unit of its depth images stands for, where a BOP file says. */
  depthStepMm?: number;
}

/** What turns pixels into millimetres. `depth` wins over `points`, and that over `workpieceMm`. */
export interface Scale {
  workpieceMm?: Vec2;
  points?: ReferencePoint[];
  /** Sharpens either of those, and is needed with depth. */
  camera?: Calibration;
  /** Aligned with the photo. */
  depth?: DepthImage;
}
