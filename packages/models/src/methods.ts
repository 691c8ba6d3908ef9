import { geometricPlan } from "./geometric/index.js";
import { paperPlan } from "./paper/index.js";
import type { MethodPlan } from "./plan.js";
import { rgbdPlan } from "./rgbd.js";

export const METHOD_PLANS = {
  geometric: geometricPlan,
  paper: paperPlan(false),
  single: paperPlan(true),
  "rgbd-stack": rgbdPlan("rgbd-stack"),
  "rgbd-voxel": rgbdPlan("rgbd-voxel"),
  "rgbd-parallel": rgbdPlan("rgbd-parallel"),
} as Record<string, MethodPlan<object | undefined>>;
