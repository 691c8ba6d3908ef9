import { applyHomography, multiply3, homographyBetween, invert3 } from "@boltsight/geometry";
import { expect, test } from "vitest";

const perspective = ([x, y]) => [(2 * x + y + 5) / (1 + 0.02 * y), (3 * y - x) / (1 + 0.02 * y)];
const square = [
  [0, 0],
  [10, 0],
  [10, 10],
  [0, 10],
];
const closeTo = (point) => point.map((value) => expect.closeTo(value, 9));

test("four corners fix the map everywhere, and its inverse undoes it", () => {
  const map = homographyBetween(square, square.map(perspective));
  expect(applyHomography(map, [37, -4])).toEqual(closeTo(perspective([37, -4])));
  expect(applyHomography(multiply3(invert3(map), map), [3, 8])).toEqual(closeTo([3, 8]));
});
