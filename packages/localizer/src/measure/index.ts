export { observationFromLabels, outlineFromLabels, sightingFromLabel } from "./from-labels.js";
export { checkScale, measure, type MeasureOptions } from "./measure.js";
export type { Measurement } from "./result.js";
