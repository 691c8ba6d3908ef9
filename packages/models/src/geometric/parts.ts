import type { RenderedPart } from "@boltsight/dataset";
import { distance2, lerp2, type Vec2 } from "@boltsight/geometry";
import type { Candidate } from "@boltsight/localizer/codec";

/** Less of a part than this is neither worth finding nor fair to call background. */
const MIN_VISIBLE_FRACTION = 0.35;

export const isLearnable = ({ visibleFraction }: RenderedPart): boolean => visibleFraction >= MIN_VISIBLE_FRACTION;
export const centreOf = ({ basePx, tipPx }: RenderedPart): Vec2 => lerp2(basePx, tipPx, 0.5);
export const sizePxOf = ({ fullBoxPx }: RenderedPart): number => Math.max(fullBoxPx[2], fullBoxPx[3]);

/** The part that a candidate stands for; "nothing" for a false alarm; "unclear" for a near miss. */
export function partMeantBy(
  { centrePx, sizePx }: Candidate,
  parts: RenderedPart[],
): RenderedPart | "nothing" | "unclear" {
  const octavesOff = (part: RenderedPart) => Math.abs(Math.log2(sizePx / sizePxOf(part)));
  const offset = (part: RenderedPart) => distance2(centrePx, centreOf(part));
  const [nearest] = parts
    .filter((part) => offset(part) < 0.38 * sizePxOf(part) && octavesOff(part) < 0.9)
    .sort((a, b) => offset(a) - offset(b));
  if (!nearest) return "nothing";
  return isLearnable(nearest) && offset(nearest) < 0.28 * sizePxOf(nearest) && octavesOff(nearest) < 0.65
    ? nearest
    : "unclear";
}

/** Most confident first, as candidates come. */
export const falseAlarms = (candidates: Candidate[], parts: RenderedPart[]): Candidate[] =>
  candidates.filter((candidate) => partMeantBy(candidate, parts) === "nothing");

const SURE_SCORE = 0.5;

/** Parts that the detector was shown and is not sure of. Left to chance, an easy class would take half of the work. */
export function missedParts(candidates: Candidate[], parts: RenderedPart[]): RenderedPart[] {
  const found = new Set(candidates.filter(({ score }) => score > SURE_SCORE).map((it) => partMeantBy(it, parts)));
  return candidates.length > 0 ? parts.filter((part) => part.visibleFraction >= 0.5 && !found.has(part)) : [];
}
