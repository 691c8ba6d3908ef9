import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createLocalizer, evaluate, exportDataset, formatEvaluation, generate, readPhoto } from "@boltsight/sdk";
import { afterAll, beforeAll, expect, test } from "vitest";

let folder, dataset, cocoPath;
beforeAll(async () => {
  folder = await mkdtemp(join(tmpdir(), "boltsight-evaluate-"));
  dataset = join(folder, "dataset");
  await generate({ recipe: "paper", out: dataset, count: 6, seed: 3, workers: 1 });
  ({ path: cocoPath } = await exportDataset({ dataset, format: "coco", out: join(folder, "coco") }));
});
afterAll(() => rm(folder, { recursive: true }));

test("a dataset gets a report, and a budget that ends at no error", async () => {
  const out = join(folder, "report");
  const evaluation = await evaluate({ source: dataset, out });
  const budget = Object.fromEntries(evaluation.budget.map((row) => [row.truthFor, row]));
  expect(evaluation.placed).toBeGreaterThan(0);
  expect(budget.nothing.errorMm).toEqual(evaluation.errorMm);
  expect(budget["base points"].errorMm.mean).toBeLessThan(evaluation.errorMm.mean);
  expect(budget.detection.f1).toBeGreaterThanOrEqual(evaluation.f1);
  expect(budget["all three"]).toMatchObject({ f1: 1, placed: evaluation.labelled });
  expect(budget["all three"].errorMm.max).toBeLessThan(0.05);

  expect(JSON.parse(await readFile(join(out, "evaluation.json"), "utf8"))).toEqual(evaluation);
  const mean = evaluation.errorMm.mean.toFixed(2);
  expect(await readFile(join(out, "report.html"), "utf8")).toContain(`${mean} mm`);
  expect(formatEvaluation(evaluation)).toMatch(new RegExp(`position, mm +${evaluation.placed} +${mean}`));
});

test("on a COCO file it scores the very parts that locate reports", async () => {
  const evaluation = await evaluate({ source: cocoPath });
  const localizer = await createLocalizer();
  let reported = 0;
  for (const { file_name, workpiece } of JSON.parse(await readFile(cocoPath, "utf8")).images) {
    const photo = await readPhoto(join(folder, "coco", file_name));
    reported += (await localizer.locate(photo, { workpieceMm: workpiece.size_mm })).parts.length;
  }
  await localizer.close();
  expect(evaluation.found + evaluation.falseAlarms).toBe(reported);
  expect(evaluation.errorMm.median).toBeLessThan(2);

  const halfAsLarge = await evaluate({ source: cocoPath, workpieceMm: [152, 152] });
  expect(halfAsLarge.errorMm.median).toBeGreaterThan(25);
});

test("labels for another size or class are not passed over in silence", async () => {
  const coco = JSON.parse(await readFile(cocoPath, "utf8"));
  const source = join(folder, "coco", "changed.json");
  await writeFile(source, JSON.stringify({ ...coco, categories: [{ id: 1, name: "screw" }] }));
  expect(await evaluate({ source })).toMatchObject({
    found: 0,
    warnings: expect.arrayContaining([expect.stringContaining('"screw"')]),
  });
  await writeFile(source, JSON.stringify({ ...coco, images: coco.images.map((image) => ({ ...image, width: 99 })) }));
  await expect(evaluate({ source })).rejects.toThrow(/its labels are for 99 ×/);
});

test("it agrees with the reference scorer on the pegboard photos", async ({ skip }) => {
  const scorer = join(process.env.BOLTSIGHT_REFERENCE ?? "", "score.mjs");
  skip(!existsSync(scorer), "BOLTSIGHT_REFERENCE is not set");
  const source = join(process.env.BOLTSIGHT_REFERENCE, "real", "pegboard", "labels.json");
  const { labelled, found, falseAlarms, placed, errorMm, coverage, published } = await evaluate({ source });
  expect(JSON.parse(execFileSync(process.execPath, [scorer, source], { encoding: "utf8" }))).toMatchObject({
    labelled,
    found,
    falseAlarms,
    placed,
    meanMm: expect.closeTo(errorMm.mean, 2),
    maxMm: expect.closeTo(errorMm.max, 2),
    withinOwnRadius: expect.closeTo(coverage.within, 2),
    publishedMeanMm: expect.closeTo(published.errorMm.mean, 2),
  });
});
