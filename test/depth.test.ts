// Locating with depth, through the command line and the server.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { encodeDepthPng } from "@boltsight/formats";
import { generate, readDepth, serve } from "boltsight";
import sharp from "sharp";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { boltsight } from "../apps/cli/test/run.js";

const folder = mkdtempSync(join(tmpdir(), "boltsight-depth-"));
const at = (name) => join(folder, name);
const [photo, depth] = ["jpg", "depth.png"].map((kind) => at(`data/images/00000/0000000.${kind}`));
const RECIPE = {
  workpiece: { shapes: { disc: 1 }, longSideMm: 200, lattice: 0, holes: 0, marks: 0 },
  table: { lattice: 0, holes: 0, marks: 0 },
  camera: { fovDeg: 40, positionMm: [20, -200, 300], rollDeg: 0, aim: 0, distortion: 0 },
  bolts: {
    count: 6,
    kinds: { hex: 1 },
    sizes: ["M8"],
    finishes: { zinc: 1 },
    proud: 0,
    loose: 0,
    onTable: 0,
    neighbour: 0,
    camouflaged: 0,
  },
  clutter: { distractors: 0, objects: 0, cables: 0 },
  depth: { write: true, stepMm: 0.1, noiseMm: 2, edgeHoles: 0.5, shineHoles: 0.3 },
};
let labels;

beforeAll(async () => {
  writeFileSync(at("cell.json"), JSON.stringify(RECIPE));
  await generate({ recipe: at("cell.json"), out: at("data"), count: 1, workers: 1 });
  [labels] = JSON.parse(readFileSync(at("data/labels/00000.json"), "utf8"));
  const cameraOf = (focal) => ({ cam_K: [focal, 0, 223.5, 0, focal, 223.5, 0, 0, 1], depth_scale: 0.1 });
  writeFileSync(at("scene_camera.json"), JSON.stringify({ 0: cameraOf(labels.camera.focalPx[0]), 1: cameraOf(100) }));
  const { data } = await readDepth(depth);
  const inMm = sharp(
    data.map((units) => Math.round(units / 10)),
    { raw: { width: 448, height: 448, channels: 1 } },
  );
  await inMm.toColourspace("grey16").tiff({ compression: "lzw" }).toFile(at("mm.tiff"));
  writeFileSync(at("small.png"), await encodeDepthPng(data.subarray(0, 200 * 100), [200, 100]));
  writeFileSync(at("blind.png"), await encodeDepthPng(new Uint16Array(data.length), [448, 448]));
  await sharp(photo).toColourspace("b-w").png().toFile(at("grey.png"));
  await sharp(photo).png({ palette: true }).toFile(at("jet.png"));
});
afterAll(() => rmSync(folder, { recursive: true, maxRetries: 3 }));

const withCamera = (...args) => ["locate", photo, "--json", "--camera", at("scene_camera.json"), ...args];

function expectPlaced({ frame, parts }) {
  const errorsMm = labels.parts.map(({ cameraPositionMm }) =>
    Math.min(
      ...parts.map(({ positionMm }) =>
        Math.hypot(...cameraPositionMm.map((value, axis) => value - (positionMm?.[axis] ?? 0))),
      ),
    ),
  );
  expect([frame, errorsMm.length]).toEqual(["camera", 6]);
  expect(Math.max(...errorsMm)).toBeLessThan(3);
}

test.each([
  ["a PNG in the camera file's unit", [depth]],
  ["a TIFF in the unit given", [at("mm.tiff"), "--depth-scale", "1"]],
  ["a folder", [at("data/images/00000")]],
])("bolts on a round flange are placed in the camera's frame, from %s", async (_, args) => {
  expectPlaced(JSON.parse((await boltsight(withCamera("--depth", ...args))).stdout));
});

test("with no readings, parts are found and have no position", async () => {
  const { parts, warnings } = JSON.parse((await boltsight(withCamera("--depth", at("blind.png")))).stdout);
  expect([parts.length >= 6, parts.some(({ positionMm }) => positionMm), warnings.join()]).toEqual([
    true,
    false,
    expect.stringMatching(/readings/),
  ]);
});

test.each([
  ["another size", withCamera("--depth", at("small.png")), 1, /size is 200×100 but the photo's is 448×448/],
  ["8 bits", withCamera("--depth", at("grey.png")), 1, /8-bit/],
  ["a colour map", withCamera("--depth", at("jet.png")), 1, /colour-mapped/],
  ["no camera", ["locate", photo, "--depth", depth], 2, /needs a camera/],
  ["two photos", withCamera(at("grey.png"), "--depth", depth), 2, /one depth image cannot serve 2 photos/],
  [
    "a photo that the camera file does not list",
    withCamera("--depth", depth).with(1, at("grey.png")),
    1,
    /different cameras/,
  ],
])("depth with %s is refused by name", async (_, args, code, cause) => {
  expect(await boltsight(args)).toMatchObject({ code, stderr: expect.stringMatching(cause) });
});

test("the server takes depth in its form, ahead of its own workpiece", async () => {
  const server = await serve({ port: 0, workers: 1, scale: { workpieceMm: [100, 100] }, log: { write() {} } });
  onTestFinished(() => server.close());
  function post(files) {
    const body = new FormData();
    for (const [name, path] of Object.entries(files)) body.append(name, new File([readFileSync(path)], "000000.jpg"));
    return fetch(new URL("/v1/localize", server.url), { method: "POST", body });
  }
  const camera = at("scene_camera.json");
  expectPlaced(await (await post({ image: photo, depth, camera })).json());
  expect(await (await post({ image: photo, depth })).json()).toMatchObject({
    status: 400,
    detail: expect.stringMatching(/needs a camera/),
  });
  expect(await (await post({ image: photo, depth: at("small.png"), camera })).json()).toMatchObject({
    status: 422,
    detail: expect.stringMatching(/200×100/),
  });
});
