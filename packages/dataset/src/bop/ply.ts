export interface PartMesh {
  /** Three numbers for each vertex, as are the normals and the colours, which are from 0 to 1. */
  positionsMm: number[];
  normals: number[];
  colours?: number[];
  indices: number[];
}

export function plyText({ positionsMm, normals, colours, indices }: PartMesh): string {
  const triples = (values: number[]) =>
    Array.from({ length: values.length / 3 }, (_, at) => values.slice(3 * at, 3 * at + 3));
  const short = (values: number[]) => values.map((value) => Number(value.toFixed(4)));
  const [directions, paints] = [triples(normals), triples(colours ?? [])];
  const vertices = triples(positionsMm).map((point, at) => {
    const length = Math.hypot(...directions[at]!);
    const bytes = (paints[at] ?? [0.6, 0.6, 0.6]).map((share) => Math.round(255 * Math.min(1, share)));
    return [...short(point), ...short(directions[at]!.map((value) => value / length)), ...bytes].join(" ");
  });
  return [
    "ply\nformat ascii 1.0",
    `element vertex ${vertices.length}`,
    ...["x", "y", "z", "nx", "ny", "nz"].map((name) => `property float ${name}`),
    ...["red", "green", "blue"].map((name) => `property uchar ${name}`),
    `element face ${indices.length / 3}`,
    "property list uchar int vertex_indices\nend_header",
    ...vertices,
    ...triples(indices).map((face) => `3 ${face.join(" ")}`),
    "",
  ].join("\n");
}

/** An entry of `models_info.json`. */
export function extentsOf({ positionsMm }: PartMesh): Record<string, number> {
  let squaredDiameter = 0;
  for (let a = 0; a < positionsMm.length; a += 3) {
    for (let b = 0; b < a; b += 3) {
      const x = positionsMm[a]! - positionsMm[b]!,
        y = positionsMm[a + 1]! - positionsMm[b + 1]!,
        z = positionsMm[a + 2]! - positionsMm[b + 2]!;
      squaredDiameter = Math.max(squaredDiameter, x * x + y * y + z * z);
    }
  }
  const sides = ["x", "y", "z"].flatMap((name, axis): [string, number][] => {
    const values = positionsMm.filter((_, at) => at % 3 === axis);
    const [least, most] = [Math.min(...values), Math.max(...values)];
    return [
      [`min_${name}`, least],
      [`size_${name}`, most - least],
    ];
  });
  return { diameter: Math.sqrt(squaredDiameter), ...Object.fromEntries(sides) };
}
