import { lerp2, type Vec2, type Vec3 } from "@boltsight/geometry";
import { CORNER_SIGNS, distanceToBlank, fromBlank, type Layout } from "./blank.js";
import { overlap, type Footprint } from "./plane.js";
import type { Random } from "@boltsight/geometry/random";
import type { View } from "./view.js";

/** A plate's number, or null for the table. */
export type Level = number | null;

const cornersOf = ({ endsMm, radiusMm }: Footprint, ...heightsMm: number[]): Vec3[] =>
  endsMm.flatMap(([x, y]) =>
    CORNER_SIGNS.flatMap(([u, v]) => heightsMm.map((z): Vec3 => [x + u * radiusMm, y + v * radiusMm, z])),
  );

/** Keeps track of the ground that is taken, so that nothing stands inside anything else or over an edge. */
export class Stage {
  /** At the workpiece's centre. */
  readonly mmPerPx: number;
  /** The picture's width there. */
  readonly spanMm: number;
  private readonly taken: Footprint[] = [];

  constructor(
    readonly layout: Layout,
    readonly view: View,
  ) {
    this.mmPerPx = view.mmPerPx([0, 0, 0]);
    this.spanMm = this.mmPerPx * Math.max(...view.sizePx);
  }

  heightOf(level: Level): number {
    return level === null ? this.layout.tableMm : this.layout.blanks[level]!.topMm;
  }

  anyLevel(tableChance: number, random: Random): Level {
    const plates = this.layout.blanks.length;
    return plates === 0 || random.chance(tableChance) ? null : random.integer(0, plates - 1);
  }

  /** Null if the point drawn is out of the picture. */
  anyPoint(level: Level, random: Random): Vec2 | null {
    if (level === null) return this.view.anyPoint(this.layout.tableMm, random);
    const blank = this.layout.blanks[level]!;
    const pointMm = fromBlank(blank, [random.within(blank.sizeMm[0] / 2), random.within(blank.sizeMm[1] / 2)]);
    return this.view.sees([...pointMm, blank.topMm]) ? pointMm : null;
  }

  /** Takes the ground if it is free and lies wholly on that level. */
  claim(footprint: Footprint, level: Level): boolean {
    return this.supports(footprint, level) && this.claimAnywhere([footprint]);
  }

  supports(footprint: Footprint, level: Level): boolean {
    const { blanks } = this.layout;
    return [0, 0.25, 0.5, 0.75, 1].every((t) => {
      const pointMm = lerp2(...footprint.endsMm, t);
      if (!this.view.pixel([...pointMm, this.heightOf(level)])) return false;
      if (level !== null) return distanceToBlank(blanks[level]!, pointMm) < -footprint.radiusMm * 1.3;
      return blanks.every((blank) => distanceToBlank(blank, pointMm) > footprint.radiusMm * 1.5);
    });
  }

  isFree(footprint: Footprint, ignored: Footprint[] = []): boolean {
    return !this.taken.some((other) => overlap(footprint, other) && !ignored.includes(other));
  }

  /** Whether all of an upright box lies well in front of the camera, as it must to be drawn. */
  canDraw(footprint: Footprint, fromMm: number, toMm: number): boolean {
    return toMm < 0.6 * this.view.eyeMm[2] && cornersOf(footprint, fromMm, toMm).every((it) => this.view.pixel(it));
  }

  showsWhole(footprint: Footprint, fromMm: number, toMm: number): boolean {
    return cornersOf(footprint, fromMm, toMm).every((corner) => this.view.sees(corner));
  }

  claimAnywhere(footprints: Footprint[], ignored: Footprint[] = []): boolean {
    if (!footprints.every((footprint) => this.isFree(footprint, ignored))) return false;
    this.taken.push(...footprints);
    return true;
  }

  /** Enough sides that a round thing this wide looks round. */
  detailFor(widthMm: number, pointMm: Vec3): number {
    return Math.min(6, Math.ceil(Math.sqrt(widthMm / this.view.mmPerPx(pointMm) / 18)));
  }
}
