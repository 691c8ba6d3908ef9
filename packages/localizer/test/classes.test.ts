import { expect, test } from "vitest";
import { INSPECTOR } from "../dist/codec/inspector.js";
import { inspectParts } from "../dist/geometric/inspect.js";

const classes = ["clip", "pin", "peg"];
const answering = (outputs) => {
  const answer = async (items) => items.map(() => outputs);
  return { run: answer, look: (_, views) => answer(views) };
};

/** One certain part, of whose class the inspector and any judge have these opinions. */
async function named(ownChances, judgedChances, minScore = 0.5) {
  const cells = INSPECTOR.cellsPerSide ** 2;
  const inspector = answering({
    cells: new Float32Array(cells * INSPECTOR.cellChannels),
    mask: new Float32Array(cells),
    setback: new Float32Array(2),
    facts: Float32Array.of(8, 0, -3, -3, 3, 3, 0, 0, 4, 0, 0, 0, 0, ...ownChances.map(Math.log)),
  });
  const court = judgedChances && {
    backbone: answering({}),
    judge: answering({ verdict: Float32Array.of(8, ...judgedChances.map(Math.log)) }),
  };
  const candidates = [{ centrePx: [50, 50], sizePx: 28, score: 0.9 }];
  const parts = await inspectParts({ inspector, court }, null, candidates, { classes, comesInSets: false }, minScore);
  return parts.map((part) => [part.class, Number(part.score.toFixed(2))]);
}

test("a part scores no more than the chance of its class, and one that could be any of three is left out", async () => {
  expect(await named([0.1, 0.7, 0.2])).toEqual([["pin", 0.7]]);
  expect(await named([0.3, 0.3, 0.4])).toEqual([]);
  expect(await named([0.3, 0.3, 0.4], undefined, 0.1)).toEqual([["peg", 0.4]]);
});

test("a judge can settle the class, and is no surer for only agreeing", async () => {
  expect(await named([0.3, 0.3, 0.4], [0.98, 0.01, 0.01])).toEqual([["clip", 0.82]]);
  expect(await named([0.1, 0.7, 0.2], [0.1, 0.7, 0.2])).toEqual([["pin", 0.7]]);
});
