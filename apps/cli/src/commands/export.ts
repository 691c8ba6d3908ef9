import type { ExportOptions } from "@boltsight/sdk";
import { Option, type Command } from "commander";
import { nonEmpty } from "../options.js";
import type { Terminal } from "../terminal.js";

export function exportCommand(program: Command, terminal: Terminal): void {
  program
    .command("export")
    .description("write a dataset in another tool's format")
    .argument("<dataset>", "a folder that generate made")
    .addOption(
      new Option("--format <format>", "the format to write").choices(["coco", "yolo", "bop"]).makeOptionMandatory(),
    )
    .requiredOption("--out <dir>", "the folder to write", nonEmpty)
    .action(async (dataset: string, { format, out }: Pick<ExportOptions, "format" | "out">) => {
      const { exportDataset } = await import("@boltsight/sdk");
      const { path } = await exportDataset({ dataset, format, out, reporter: terminal });
      await terminal.print(`${path}\n`);
    });
}
