// The papers' methods at a tiny size: each trains by its published schedule, and is served and scored like any other.
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createLocalizer, evaluate, formatEvaluation, generate, readPhoto, train } from "boltsight";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";

const folder = mkdtempSync(join(tmpdir(), "boltsight-papers-"));
const [bolts, tabletop] = [join(folder, "paper"), join(folder, "tabletop")];

beforeAll(async () => {
  await generate({ recipe: "paper", out: bolts, count: 20, seed: 77, workers: 1 });
  await generate({ recipe: "rgbd-tabletop", out: tabletop, count: 12, workers: 1 });
});
afterAll(() => rmSync(folder, { recursive: true, maxRetries: 3 }));

test.each([
  ["paper", { epochs: 1 }, ["detector", "regions", "regressor"]],
  ["single", { minutes: 0.05 }, ["detector", "regions"]],
])("%s trains into a model that is scored as the paper scores", async (method, budget, networks) => {
  const out = join(folder, method + "-model");
  await train({ dataset: bolts, out, method, ...budget });
  const { files, setting } = JSON.parse(readFileSync(join(out, "model.json"), "utf8"));
  expect(
    Object.keys(files)
      .filter((name) => name.endsWith(".onnx"))
      .sort(),
  ).toEqual(networks.map((name) => `${name}.onnx`));
  expect(setting.workpieceMm).toEqual([305, 305]);
  expect(await evaluate({ source: bolts, model: out })).toMatchObject({ method, photos: 2 });
});

test("the shipped paper model finds bolts on unseen renders, far nearer than a guess", async () => {
  const evaluation = await evaluate({ source: bolts, model: "paper" });
  expect(evaluation.f1).toBeGreaterThan(0.7);
  expect(evaluation.errorMm.median).toBeLessThan(25);
  expect(formatEvaluation(evaluation)).toMatch(/standard deviation, mm +\d/);
});

test("it rescales to a size within 5% of the one that it learned, and refuses any other", async () => {
  const localizer = await createLocalizer({ model: "paper" });
  onTestFinished(() => localizer.close());
  const photo = await readPhoto(join(bolts, "images/00000/0000001.jpg"));
  const [own, near, far] = await Promise.all(
    [
      [305, 305],
      [300, 290],
      [305, 280],
    ].map((workpieceMm) => localizer.locate(photo, { workpieceMm })),
  );
  const [x, y] = own.parts[0].positionMm;
  expect(near.parts[0].positionMm).toEqual([expect.closeTo((x * 300) / 305, 1), expect.closeTo((y * 290) / 305, 1), 0]);
  expect(far).toMatchObject({ frame: null, warnings: [expect.stringMatching(/305 × 305 mm.*over 5%/)] });
  expect(far.parts.map(({ positionMm }) => positionMm)).toEqual(own.parts.map(() => null));
});

test("an RGB-D model is scored on the test split against the view's span, with its losses and attention", async () => {
  const out = join(folder, "rgbd-model");
  await train({ dataset: tabletop, out, method: "rgbd-parallel", epochs: 1 });
  const evaluation = await evaluate({ source: tabletop, model: out, out });
  const { photos, target } = evaluation;
  expect([photos, target.name, target.placed]).toEqual([1, "item-01", 1]);
  expect(target.spanMm).toBeGreaterThan(450);
  const report = readFileSync(join(out, "report.html"), "utf8");
  expect(report).toMatch(/Loss of the regressor network[^]*alt="Attention maps"/);
  // It always answers, and has no outline, so these could only flatter it.
  expect(report + formatEvaluation(evaluation)).not.toMatch(/>F1<| F1 |wrong outlines/);
  const localizer = await createLocalizer({ model: out });
  onTestFinished(() => localizer.close());
  await expect(localizer.locate(await readPhoto(join(tabletop, "images/00000/0000000.jpg")))).rejects.toThrow(
    /needs a depth image/,
  );
});

test.each([
  [{ dataset: tabletop, method: "paper" }, /one workpiece of one size/],
  [{ dataset: bolts, method: "rgbd-stack" }, /needs depth and one target/],
  [{ dataset: bolts, method: "paper", backbone: "convnext" }, /use slim or vgg16/],
  [{ dataset: bolts, method: "paper", from: "world" }, /geometric model, so a paper one cannot start from it/],
])("a method that does not fit is refused: %#", async (options, cause) => {
  await expect(train({ ...options, out: join(folder, "refused") })).rejects.toThrow(cause);
});
