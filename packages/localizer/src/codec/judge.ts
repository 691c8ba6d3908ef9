import type { Candidate } from "./detector.js";
import { imagenetNormalize, viewAround, type PatchFormat, type View } from "./patch.js";

const SIDE = 96;

export const JUDGE = {
  /** A part's size in the patch; the rest is context. */
  partSize: 56,
  /** What the pretrained backbone makes of a patch. */
  features: 1120,
} as const;

export const judgeFormat: PatchFormat = {
  width: SIDE,
  height: SIDE,
  channels: 3,
  normalize: (patch) => imagenetNormalize(patch, 3),
};

export const judgeStepPx = ({ sizePx }: Pick<Candidate, "sizePx">): number => sizePx / JUDGE.partSize;

export const judgeView = (candidate: Pick<Candidate, "centrePx" | "sizePx">): View =>
  viewAround(candidate.centrePx, [judgeStepPx(candidate), 0], [0, judgeStepPx(candidate)], judgeFormat);

/** The first output is the logit that it is a part, and the others say which. */
export const decodeVerdict = ([partLogit, ...classLogits]: Float32Array): {
  logit: number;
  classLogits: number[];
} => ({
  logit: partLogit!,
  classLogits,
});
