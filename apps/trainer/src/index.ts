export type { Device } from "./device.js";
export * from "./train.js";
export * from "./pretrained.js";
export { surveyOf } from "./survey.js";
export { checkDevice } from "./lanes.js";
