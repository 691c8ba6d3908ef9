import type { RenderedAnnotation } from "@boltsight/dataset";
import { boxAround, boxCentre, boxContains, type Vec2 } from "@boltsight/geometry";
import { encodePosition, PAPER, paperFormat, patchFromPhoto, viewAround, type View } from "@boltsight/localizer/codec";
import type { Bolt } from "./sampling.js";

export interface PaperSetting {
  workpieceMm: Vec2;
  /** Widths and heights. */
  anchorsPx: Vec2[];
}

/** A square of `side` network pixels about `centrePx`, at the scale at which the image's middle square is 448. */
export function paperView(
  { sizePx }: RenderedAnnotation,
  mirrored: boolean,
  side: number = PAPER.side,
  centrePx?: Vec2,
): View {
  const stepPx = Math.min(...sizePx) / PAPER.side;
  const middlePx = centrePx ?? [sizePx[0] / 2, sizePx[1] / 2];
  return viewAround(middlePx, [mirrored ? -stepPx : stepPx, 0], [0, stepPx], paperFormat(side));
}

/** The bolts in a view, in its pixels. A mirrored view shows a mirrored workpiece. */
export function boltsIn(
  { parts }: RenderedAnnotation,
  view: View,
  side: number,
  { workpieceMm }: PaperSetting,
): Bolt[] {
  return parts
    .map(({ boxPx: [left, top, width, height], positionMm }): Bolt => {
      const [x, y] = encodePosition([positionMm[0], positionMm[1]], workpieceMm);
      const box = boxAround([patchFromPhoto(view, [left, top]), patchFromPhoto(view, [left + width, top + height])]);
      return { box, position: [Math.sign(view.rightPx[0]) * x, y] };
    })
    .filter(({ box }) => Math.min(box[2], box[3]) >= 1 && boxContains([0, 0, side, side], boxCentre(box)));
}
