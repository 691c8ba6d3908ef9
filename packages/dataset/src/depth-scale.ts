import { readDepth, type Scale } from "@boltsight/formats";
import type { Annotation } from "./annotation.js";
import type { Dataset } from "./open.js";

/** An image's depth and camera, as `locate` takes them; null if it has no depth. */
export async function readScaleOf(
  { depth, camera, sizePx }: Annotation,
  source: Pick<Dataset, "imagePath">,
): Promise<Required<Pick<Scale, "depth" | "camera">> | null> {
  if (!depth || !camera) return null;
  const { focalPx, centrePx, distortion } = camera;
  return {
    depth: await readDepth(source.imagePath(depth), depth.stepMm),
    camera: { focalPx, centrePx, distortion, sizePx },
  };
}
