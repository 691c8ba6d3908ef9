import type { Vec3 } from "@boltsight/geometry";

/** A texture's file, or the bytes of one that the CAD file holds. */
export type Texture = { path: string } | { bytes: Uint8Array };

/** Triangles of one material, in the file's frame and unit. */
export interface Piece {
  positions: ArrayLike<number>;
  /** If left out, every three positions are a triangle. */
  indices?: ArrayLike<number>;
  /** Display values from 0 to 1, for the whole piece and for each vertex. With both, they multiply. */
  colour?: Vec3;
  colours?: ArrayLike<number>;
  /** From the texture's top-left corner. */
  uvs?: ArrayLike<number>;
  texture?: Texture;
}

/** What a CAD file holds. */
export interface Drawing {
  pieces: Piece[];
  /** Null for a format that records no unit. */
  unitMm: number | null;
  notes?: string[];
}

export type Reader = (bytes: Buffer, path: string) => Drawing | Promise<Drawing>;

/** The sRGB curve, for formats and loaders that give linear light. */
export const toDisplay = (linear: number): number =>
  linear < 0.0031308 ? linear * 12.92 : 1.055 * linear ** (1 / 2.4) - 0.055;
