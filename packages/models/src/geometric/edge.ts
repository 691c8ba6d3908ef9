import type { EdgeLabel, FaceLabel } from "@boltsight/dataset";
import { add2, boxContains, lerp2, scale2, sidesOf, signedArea, sub2, toRadians, type Vec2 } from "@boltsight/geometry";
import { EDGE, edgeFormat, edgeView, patchFromPhoto, viewAround, type View } from "@boltsight/localizer/codec";
import { HALVE, merge, residual } from "../layers.js";
import { crossEntropy, errorWithDoubt, term } from "../losses.js";
import type { Random } from "@boltsight/geometry/random";
import type { Example, Targets, Task } from "../task.js";

const { columns, rows, columnStride, rowStride } = EDGE;
const PER_IMAGE = 14;

function encode({ pointsPx, shows }: EdgeLabel, view: View, targets: Targets): void {
  const points = pointsPx.map((pointPx) => patchFromPhoto(view, pointPx));
  for (let column = 0; column < columns; column++) {
    const x = (column + 0.5) * columnStride;
    const after = points.findIndex((point, at) => at > 0 && (point[0] - x) * (points[at - 1]![0] - x) <= 0);
    if (after < 0) continue;
    const [start, end] = [points[after - 1]!, points[after]!];
    const y = lerp2(start, end, (x - start[0]) / (end[0] - start[0]))[1] / rowStride - 0.5;
    const showing = Number(shows[after - 1]) + Number(shows[after]);
    if (showing === 0 || y < -1 || y > rows) continue;
    if (showing === 1 || y < 0.5 || y > rows - 1.5) {
      targets.unclear![column] = 1;
      continue;
    }
    targets.shows![column] = 1;
    for (const row of [Math.floor(y), Math.floor(y) + 1]) {
      targets.crossing![row * columns + column] = 1 - Math.abs(y - row);
      targets.offset![row * columns + column] = y - row;
    }
  }
}

/** A strip near a stretch of edge: about as far off as a first or a later pass is, or so far that it misses. */
function stripNear([start, end]: [Vec2, Vec2], stepPx: number, random: Random): View {
  const [x, y] = sub2(end, start);
  const heading = Math.atan2(y, x) + toRadians(random.normal(random.chance(0.5) ? 0.7 : 2.5));
  const along: Vec2 = [Math.cos(heading), Math.sin(heading)];
  const kind = random.next();
  const off =
    kind < 0.45
      ? random.normal(1.5)
      : kind < 0.92
        ? random.between(-12, 12)
        : random.pick([-1, 1]) * random.between(18, 45);
  const centrePx = add2(lerp2(start, end, random.next()), scale2([-along[1], along[0]], off * stepPx));
  const { rightPx, downPx } = edgeView(centrePx, along, stepPx * random.between(0.8, 1.65), stepPx);
  return viewAround(centrePx, scale2(rightPx, random.pick([-1, 1])), downPx, edgeFormat);
}

function exampleOn({ edges, outlinePx }: FaceLabel, sizePx: Vec2, random: Random): Example[] {
  const edge = edges.length > 0 ? random.pick(edges) : undefined;
  const stretches = edge
    ? sidesOf(edge.pointsPx).slice(0, -1)
    : sidesOf(signedArea(outlinePx) < 0 ? outlinePx : outlinePx.toReversed());
  const inPhoto = stretches.filter((ends) => ends.every((pointPx) => boxContains([0, 0, ...sizePx], pointPx)));
  // A round face teaches that a rim is no edge, but only at steps that show it bending.
  if (inPhoto.length === 0 || (!edge && random.chance(0.6))) return [];
  const stepPx = edge ? random.scale(random.chance(0.12) ? 0.25 : 0.6, 1.8) : random.scale(1.1, 1.8);
  const view = stripNear(random.pick(inPhoto), stepPx, random);
  return [{ view, encode: (targets) => edge && encode(edge, view, targets) }];
}

export const edgeTask: Task = {
  eightBits: true,
  format: edgeFormat,
  recolouring: "any",
  batchSize: 64,

  architecture(layers, patches) {
    const half = layers.block("stem", patches, 16, HALVE);
    const narrow = layers.block("along8", layers.block("along4", half, 32, { stride: [1, 2] }), 32, { stride: [1, 2] });
    const middle = layers.block("down", narrow, 64, HALVE);
    const coarse = residual(layers, "coarse", layers.block("deep", middle, 64, HALVE), 64);
    const merged = merge(layers, "up", merge(layers, "upMiddle", coarse, middle, 64), narrow, 32);
    return { cells: layers.head("cells", layers.block("mix", merged, 32), [0, 0, -1, 1]) };
  },

  targetShapes: {
    crossing: [rows, columns, 1],
    offset: [rows, columns, 1],
    shows: [1, columns, 1],
    unclear: [1, columns, 1],
  },

  examples: ({ faces, sizePx }, random) =>
    faces.length === 0
      ? []
      : Array.from({ length: PER_IMAGE }, () => exampleOn(random.pick(faces), sizePx, random)).flat(),

  losses(tf, { cells }, { crossing, offset, shows, unclear }) {
    const [logits, offsets, logErrors, showing] = tf.split(cells!, EDGE.channels, 3);
    const rowsLast = [0, 2, 3, 1];
    return {
      crossing: term(
        tf,
        -1 / columns,
        tf.logSoftmax(tf.transpose(logits!, rowsLast)),
        tf.transpose(crossing!, rowsLast),
      ),
      offset: term(tf, 0.3 / columns, errorWithDoubt(tf, tf.sub(offsets!, offset!), logErrors!), crossing),
      shows: term(tf, 1 / columns, crossEntropy(tf, tf.mean(showing!, 1, true), shows!), tf.sub(1, unclear!)),
    };
  },
};
