const UNITS: [names: RegExp, millimetres: number][] = [
  [/^(mm|millimet(er|re)s?)$/i, 1],
  [/^(cm|centimet(er|re)s?)$/i, 10],
  [/^(m|met(er|re)s?)$/i, 1000],
  [/^(in\.?|inch(es)?|["″”“]|''|′′)$/i, 25.4],
  [/^(ft|foot|feet|['′’])$/i, 304.8],
];

export const UNIT_NAMES = "mm, cm, m, in or ft";

export const millimetresPer = (unit: string): number | undefined => UNITS.find(([names]) => names.test(unit))?.[1];

/** Rounded to a nanometre, so that 12 in is 304.8 and not 304.79999999999995. */
export const toMillimetres = (value: number, unitMm: number): number => Number((value * unitMm).toFixed(6));
