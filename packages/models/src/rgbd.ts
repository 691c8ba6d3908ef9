// The three regressors of Liang, Zhou and Zhang, "Object Localization with CNN".
import type { RenderedAnnotation } from "@boltsight/dataset";
import { add3, scale3, type Vec3 } from "@boltsight/geometry";
import { encodeLocation, RGBD, rgbdFormat, rgbdView, viewAround } from "@boltsight/localizer/codec";
import type { RgbdMethod, RgbdSetting } from "@boltsight/localizer/codec";
import { InputError } from "@boltsight/runtime";
import type { Architecture, Layers } from "./layers.js";
import { term } from "./losses.js";
import { MUON } from "./optimizer.js";
import { trapezoid, type MethodPlan, type Survey } from "./plan.js";
import type { Task } from "./task.js";
import { VGGS, vggStages, type Vgg } from "./vgg.js";

const BATCH_SIZE = 32;
const DROPOUT = 0.5;
/** What five pools leave of 299 pixels. */
const MAP_SIDE = 9;
const DEPTH_SAMPLES = 20;
/** With no stem before it, the first stages see every pixel, so these are narrower than the bolt paper's. */
const SLIM: Vgg = { ...VGGS.slim!, stages: [4, 8, 16, 32, 16] };

export type Setting = RgbdSetting & { target: string };

const targetIn = ({ parts }: RenderedAnnotation, target: string) => parts.find((part) => part.class === target);

async function survey({ annotations, target, ...source }: Survey): Promise<Setting> {
  if (target === null || !annotations[0]!.depth) {
    throw new InputError(
      "this method needs depth and one target, and the dataset lacks them; generate the rgbd-tabletop recipe",
    );
  }
  const parts = annotations.flatMap((annotation) => targetIn(annotation, target) ?? []);
  if (parts.length === 0)
    throw new InputError("the dataset's target shows in none of its first images; check the recipe's camera");
  const meanMm = scale3(parts.map((part) => part.cameraPositionMm).reduce(add3), 1 / parts.length).map(
    Math.round,
  ) as Vec3;
  const { camera, sizePx } = annotations[0]!;
  const focalPx = (camera.focalPx[0] * RGBD.side) / Math.min(...sizePx);
  let [nearMm, farMm] = [Infinity, 0];
  for (const annotation of annotations.slice(0, DEPTH_SAMPLES)) {
    for (const depthMm of await source.depthsOf(annotation)) {
      if (depthMm > 0) [nearMm, farMm] = [Math.min(nearMm, depthMm), Math.max(farMm, depthMm)];
    }
  }
  const sizesMm = parts.map(
    ({ fullBoxPx, cameraPositionMm }) =>
      ((fullBoxPx[2] + fullBoxPx[3]) * cameraPositionMm[2]) / (2 * camera.focalPx[0]),
  );
  return {
    target,
    focalPx,
    depthRangeMm: [Math.floor(nearMm), Math.ceil(farMm)],
    meanMm,
    spanMm: Math.round((RGBD.side * meanMm[2]) / focalPx),
    targetMm: Math.round(sizesMm.reduce((sum, size) => sum + size) / parts.length),
  };
}

function rgbdTask(method: RgbdMethod, vgg: Vgg, setting: Setting, augments: boolean): Task {
  const isParallel = method === "rgbd-parallel";
  const format = rgbdFormat(method, setting);
  const backbone = <T>(layers: Layers<T>, input: T, prefix = "") =>
    layers.pool(vggStages(layers, vgg, input, { prefix }));

  const trunk: Architecture = (layers, patches) => {
    if (!isParallel)
      return { features: backbone(layers, layers.plain("toColour", patches, 3, { activation: "linear" })) };
    // Two frozen backbones are one and the same.
    const branches = ["", vgg.normalized ? "depth_" : ""].map((prefix, at) =>
      backbone(layers, layers.channels(patches, 3 * at, 3), prefix),
    );
    return { features: layers.join(branches) };
  };
  const top: Architecture = (layers, features) => {
    const first = layers.plain("fc1", features, 1024, {
      kernel: MAP_SIDE,
      valid: true,
      activation: isParallel ? "tanh" : "relu",
    });
    const second = layers.plain("fc2", layers.dropout(first, DROPOUT), 512, { kernel: 1 });
    return { location: layers.head("location", layers.dropout(second, DROPOUT), [0, 0, 0]) };
  };
  const whole: Architecture = (layers, patches) => top(layers, trunk(layers, patches).features!);

  // A random frozen backbone would be no stand-in for a pretrained one, so `slim` trains.
  const isCached = isParallel && !vgg.normalized;
  const batchSize = vgg.normalized || isCached ? BATCH_SIZE : 2;
  return {
    format,
    recolouring: augments ? "hue kept" : "none",
    architecture: isCached ? top : whole,
    ...(isCached && { front: { architecture: trunk, shape: [MAP_SIDE, MAP_SIDE, 2 * vgg.stages.at(-1)!] } }),
    ...(!vgg.normalized && { frozen: /^conv/ }),
    graphs: { regressor: { architecture: whole, inputChannels: format.channels } },
    batchSize,
    batchesPerStep: BATCH_SIZE / batchSize,
    targetShapes: { location: [1, 1, 3] },

    examples(annotation, random) {
      const part = targetIn(annotation, setting.target);
      if (!part) return [];
      const { rightPx, downPx } = rgbdView(annotation.camera, setting);
      const turn = augments ? random.pick([-1, 1]) : 1;
      const [x, y, z] = part.cameraPositionMm;
      return [
        {
          view: viewAround(annotation.camera.centrePx, [turn * rightPx[0], 0], downPx, format),
          encode: ({ location }) => location!.set(encodeLocation([turn * x, y, z], setting)),
          ...(isCached && { key: String(annotation.index) }),
        },
      ];
    },

    losses: (tf, { location }, targets) => ({
      location: term(tf, 1, tf.squaredDifference(location!, targets.location!)),
    }),
  };
}

/** As published, unless `slim` has a time to fit: it then trains with Muon, on mirrored and recoloured images too. */
export const rgbdPlan = (method: RgbdMethod): MethodPlan<Setting> => ({
  backbones: Object.keys(VGGS),
  survey,
  lanes({ backbone, timed }, setting) {
    const isQuick = timed && backbone === "slim";
    const task = rgbdTask(method, backbone === "slim" ? SLIM : VGGS[backbone]!, setting, isQuick);
    const schedule = isQuick
      ? { optimizer: MUON, paceAt: trapezoid }
      : {
          optimizer: { kind: "adam", rate: 1e-4 } as const,
          paceAt: (progress: number) => (progress < 0.7 ? 1 : 0.1),
          epochs: 10,
        };
    return [[{ network: "regressor", task, share: 1, ...schedule }]];
  },
});
