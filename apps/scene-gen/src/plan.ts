import { basename } from "node:path";
import { DATASET_FORMAT_VERSION, type DatasetPlan } from "@boltsight/dataset";
import { loadCatalogue } from "@boltsight/parts";
import { loadRecipe, variantsOf, type Recipe } from "@boltsight/randomizer";
import { productVersion, type Reporter } from "@boltsight/runtime";
import { fingerprintOf, gatherSupplies, type PartFiles, type Supplies } from "./supplies.js";

const SHARD_SIZE = 100;

export interface Order extends PartFiles {
  recipe: string;
  count?: number;
  seed: number;
}

const shellWord = (word: string): string =>
  /^\w[\w.-]*$/.test(word) ? word : `'${word.replace(/^-/, "./-").replaceAll("'", `'\\''`)}'`;

/** With files' bare names, so that a manifest holds no path of the machine that made it. */
function commandFor({ recipe, seed, parts = [], unit, mounted }: Order, count: number): string {
  const words = [
    ...["boltsight generate", shellWord(basename(recipe)), "--count", count, "--seed", seed],
    ...(parts.length > 0 ? ["--part", ...parts.map((path) => shellWord(basename(path)))] : []),
    ...(unit === undefined ? [] : ["--unit", shellWord(unit)]),
    ...(mounted ? ["--mounted"] : []),
  ];
  return [...words, "--out DIR"].join(" ");
}

function classesOf(recipe: Recipe, { models }: Supplies): string[] {
  if (models.length > 0) return models.map(({ name }) => name);
  return variantsOf(recipe).some(({ bolts }) => bolts.looseWashers !== 0) ? ["bolt", "washer"] : ["bolt"];
}

/** Reads the recipe and the files that it and the order name, and says what the dataset is to hold. */
export async function makePlan(order: Order, reporter: Reporter): Promise<{ plan: DatasetPlan; supplies: Supplies }> {
  const recipe = await loadRecipe(order.recipe, await loadCatalogue());
  const supplies = await gatherSupplies(recipe, order, reporter);
  const { samples, folders, items } = recipe;
  const count = order.count ?? samples.count;
  const inProportion = (some: number) => Math.round((some * count) / samples.count);
  const bare = (folder: string | null) => folder && basename(folder);
  const plan: DatasetPlan = {
    formatVersion: DATASET_FORMAT_VERSION,
    productVersion,
    command: commandFor(order, count),
    seed: order.seed,
    count,
    shardSize: SHARD_SIZE,
    split: { validation: inProportion(samples.validation), test: inProportion(samples.test) },
    classes: classesOf(recipe, supplies),
    target: items.target,
    coloured: items.ownColours > 0.5 && supplies.models.some(({ mesh }) => mesh.paint),
    supplies: fingerprintOf(supplies),
    recipe: {
      ...recipe,
      folders: { ...folders, backgrounds: bare(folders.backgrounds), textures: bare(folders.textures) },
    },
  };
  return { plan, supplies };
}
