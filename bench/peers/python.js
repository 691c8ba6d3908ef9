// The peers are Python. They live in a throwaway folder, and are no dependency of the product.
import { execFileSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";

const PACKAGES = ["torch", "torchvision", "timm", "ultralytics", "onnx", "onnxruntime", "pycocotools"];
const folder = process.env.BOLTSIGHT_PEERS ?? join(tmpdir(), "boltsight-peers");
const isWindows = process.platform === "win32";

export const peerEnvironment = {
  ...process.env,
  // Ultralytics would otherwise take one thread, and look for updates and fonts.
  OMP_NUM_THREADS: String(availableParallelism()),
  YOLO_OFFLINE: "true",
  YOLO_AUTOINSTALL: "false",
  YOLO_CONFIG_DIR: folder,
};

/** The path of one of the peers' programs. They are installed first if need be. */
export function peerProgram(name) {
  const program = (it) => join(folder, isWindows ? "Scripts" : "bin", it);
  if (!existsSync(join(folder, "ready"))) {
    console.error(`Installing the peers, once, in ${folder}`);
    execFileSync(isWindows ? "py" : "python3", ["-m", "venv", folder]);
    execFileSync(program("pip"), ["install", "--quiet", ...PACKAGES], { stdio: "inherit" });
    writeFileSync(join(folder, "ready"), "");
  }
  return program(name);
}

/** Runs a script of this folder with one JSON argument, and returns the JSON on its line that starts with RESULT. */
export function runPeer(script, argument, cwd) {
  const options = { cwd, env: peerEnvironment, encoding: "utf8", maxBuffer: Infinity, stdio: "pipe" };
  const output = execFileSync(
    peerProgram("python"),
    [join(import.meta.dirname, script), JSON.stringify(argument)],
    options,
  );
  return JSON.parse(/^RESULT (.*)$/m.exec(output)[1]);
}
