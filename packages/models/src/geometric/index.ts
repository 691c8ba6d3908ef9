import { MUON } from "../optimizer.js";
import { trapezoid, type Brief, type MethodPlan, type Stage } from "../plan.js";
import type { Task } from "../task.js";
import { detectorTask } from "./detector.js";
import { edgeTask } from "./edge.js";
import { inspectorTask } from "./inspector.js";
import { judgeTask } from "./judge.js";
import { outlineTask } from "./outline.js";

export function geometricTasks(classes: string[], coloured = false, target: string | null = null) {
  const recolouring = coloured ? "hue kept" : "any";
  return {
    detector: { ...detectorTask, recolouring },
    inspector: inspectorTask(classes, recolouring, target),
    judge: judgeTask(classes, recolouring),
    outline: outlineTask,
    edge: edgeTask,
  } satisfies Record<string, Task>;
}

type Name = keyof ReturnType<typeof geometricTasks>;
type Shares = Partial<Record<Name, number>>;

const MINED_SHARES: Shares = { detector: 0.25, inspector: 0.35, judge: 0.7 };
/** The full rate would undo what a trained network knows of fasteners. The edge network's work changes least. */
const CONTINUING_PACES: Shares = { detector: 0.45, inspector: 0.35, judge: 0.5, outline: 0.3, edge: 0.08 };
const NEW_PARTS_PACE = 0.7;

/**
 * Networks this small keep one core busy and gain little from a second, so two processes train side by side.
 * The inspector and the judge learn from the detector's mistakes. From scratch they must wait for it, and so they
 * must for a run to repeat exactly; otherwise they take it as it improves.
 */
function shareOut({ timed, continues, meshes }: Brief): Shares[] {
  const inTurn = { detector: 0.2, inspector: 0.8, judge: 0.25 };
  // A trained model finds workpieces already, and scenes made for meshes show few.
  if (continues && meshes) return timed ? [{ inspector: 0.74, judge: 0.26 }, { detector: 1 }] : [inTurn];
  if (continues && timed)
    return [
      { inspector: 0.8, judge: 0.2 },
      { detector: 0.5, outline: 0.42, edge: 0.08 },
    ];
  return [inTurn, { outline: 0.68, edge: 0.32 }];
}

export const geometricPlan: MethodPlan = {
  backbones: ["none", "convnext"],
  defaultMinutes: 14,
  lanes(brief) {
    const tasks = geometricTasks(brief.classes, brief.coloured, brief.target);
    return shareOut(brief).map((shares) => {
      const stages = (Object.entries(shares) as [Name, number][]).filter(
        ([name]) => name !== "judge" || brief.backbone !== "none",
      );
      const total = stages.reduce((sum, [, share]) => sum + share, 0);
      return stages.map(([network, share]): Stage => {
        const peak = !brief.continues ? 1 : brief.meshes ? NEW_PARTS_PACE : CONTINUING_PACES[network]!;
        const paceAt = (progress: number) => peak * trapezoid(progress);
        return {
          network,
          task: tasks[network],
          optimizer: MUON,
          paceAt,
          share: share / total,
          minedShare: MINED_SHARES[network],
        };
      });
    });
  },
};
