// three's loaders fan a face out from one corner, which is wrong where it is concave, or drop it if it has over four.
import { add3, cross3, dot3, normalize3, rotationToZ, sub3, transform3, type Vec3 } from "@boltsight/geometry";
import { ShapeUtils, Vector2 } from "three";

/** Null where a fan will do. */
function concaveTriangles(corners: Vec3[]): number[][] | null {
  const edges = corners.map((corner, at) => sub3(corners[(at + 1) % corners.length]!, corner));
  const normal = corners.map((corner, at) => cross3(corner, edges[at]!)).reduce(add3);
  if (!edges.some((edge, at) => dot3(cross3(edge, edges[(at + 1) % edges.length]!), normal) < 0)) return null;
  const rotation = rotationToZ(normalize3(normal));
  return ShapeUtils.triangulateShape(
    corners.map((corner) => new Vector2().fromArray(transform3(rotation, corner))),
    [],
  );
}

/** An OBJ's text with its concave faces as triangles, and without lines and points, which would hide their object. */
export function tidyObj(text: string): string {
  const vertices: string[] = [];
  return text.replace(/^[ \t]*([vflp]) +(.*)/gm, (line: string, kind: string, rest: string) => {
    if (kind === "v") vertices.push(rest);
    if (kind !== "f") return kind === "v" ? line : "";
    const words = rest.trim().split(/ +/);
    const vertexOf = (word: string) => vertices.at(parseInt(word) - Number(!word.startsWith("-"))) ?? "";
    const triangles =
      words.length > 3 && concaveTriangles(words.map((word) => vertexOf(word).split(/ +/, 3).map(Number) as Vec3));
    return triangles ? triangles.map((corners) => `f ${corners.map((at) => words[at]).join(" ")}`).join("\n") : line;
  });
}

const bytesOfType = (type: string) =>
  /char|8/.test(type) ? 1 : /short|16/.test(type) ? 2 : /double|64/.test(type) ? 8 : 4;

/** Whether a PLY has a face of over four corners. It looks only at the usual layout: vertices, and then faces. */
export function hasLargeFace(bytes: Buffer, header: string): boolean {
  const [vertex, face] = header
    .split(/^element /m)
    .slice(1)
    .map((block) => ({
      name: block.split(" ")[0],
      count: parseInt(block.split(" ")[1]!),
      properties: [...block.matchAll(/^property (?:list (\S+) )?(\S+)/gm)].map(([, length, type]) => ({
        length,
        type: type!,
      })),
    }));
  if (face?.name !== "face" || !face.properties[0]?.length) return false;
  const body = bytes.subarray(bytes.indexOf("\n", header.length) + 1);
  if (/^format ascii/m.test(header)) {
    const rows = body
      .toString("latin1")
      .split("\n")
      .slice(vertex!.count, vertex!.count + face.count);
    return rows.some((row) => parseInt(row) > 4);
  }
  const read = /big_endian/.test(header) ? "readUIntBE" : "readUIntLE";
  let at = vertex!.count * vertex!.properties.reduce((sum, { type }) => sum + bytesOfType(type), 0);
  const sizes = face.properties.map(
    ({ length, type }) => [length ? bytesOfType(length) : 0, bytesOfType(type)] as const,
  );
  for (let left = face.count; left > 0 && at < body.length; left--) {
    if (body[read](at, sizes[0]![0]) > 4) return true;
    for (const [lengthBytes, itemBytes] of sizes)
      at += lengthBytes + itemBytes * (lengthBytes ? body[read](at, lengthBytes) : 1);
  }
  return false;
}
