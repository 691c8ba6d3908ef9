import { once } from "node:events";
import type { Command } from "commander";
import { queueOption, wholeNumber } from "../options.js";
import type { Terminal } from "../terminal.js";

export function workerCommand(program: Command, terminal: Terminal): void {
  program
    .command("worker")
    .description("draw the shards that generate --queue offers, until stopped")
    .addOption(queueOption("the Redis or Valkey that they are offered on").makeOptionMandatory())
    .option("--workers <n>", "scenes drawn at once (default: to suit the machine)", wholeNumber(1, 64))
    .action(async (flags: { queue: string; workers?: number }) => {
      const { startWorker } = await import("@boltsight/sdk");
      const worker = await startWorker({ ...flags, reporter: terminal });
      await Promise.race(["SIGINT", "SIGTERM"].map((signal) => once(process, signal)));
      terminal.note("Stopping");
      await worker.close();
    });
}
