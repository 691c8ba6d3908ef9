// Networks in whole numbers, which processors multiply about twice as fast.
import type { Vec2 } from "@boltsight/geometry";
import type { Architecture } from "./layers.js";
import { OnnxGraph } from "./onnx-graph.js";
import { floatArithmetic, writeLayers, type Arithmetic } from "./onnx.js";
import { reorderKernel, type Weights } from "./weights.js";

/** Seven bits, since AVX2 adds pairs of products in 16, where eight would overflow. */
const MOST_WEIGHT = 63;
const MOST_BIAS = 2 ** 30;
const LEAST_STEP = 1e-8;

/** The network with every activation as an output, from which to find their ranges. */
export function activationsOnnx(architecture: Architecture, weights: Weights): { onnx: Uint8Array; names: string[] } {
  const graph = new OnnxGraph(false);
  const names: string[] = [];
  const activation = (value: string) => {
    names.push(graph.channelsLast(value, `activation${names.length}`));
    return value;
  };
  writeLayers(graph, architecture, weights, { ...floatArithmetic(graph), activation });
  return { onnx: graph.finish(names), names };
}

/** Pairs of QuantizeLinear and DequantizeLinear, which a runtime fuses with what lies between them. */
function eightBitArithmetic(graph: OnnxGraph, ranges: Vec2[]): Arithmetic {
  const stepsOf = new Map<string, number>();
  const [float, rangesLeft] = [floatArithmetic(graph), [...ranges]];
  const floats = (shape: number[], data: Float32Array) => graph.constant({ shape, data });
  const widened = (shape: number[], whole: Int8Array | Int32Array, steps: Float32Array) =>
    graph.node("DequantizeLinear", [graph.whole(shape, whole), floats([steps.length], steps)], { axis: 0 });

  return {
    activation(value) {
      const [least, most] = rangesLeft.shift()!;
      const step = Math.fround(Math.max(LEAST_STEP, (most - least) / 255));
      const scale = [floats([], Float32Array.of(step)), graph.whole([], Uint8Array.of(Math.round(-least / step)))];
      const rounded = graph.node("DequantizeLinear", [graph.node("QuantizeLinear", [value, ...scale]), ...scale]);
      stepsOf.set(rounded, step);
      return rounded;
    },

    operands(input, kernel, bias) {
      const inputStep = stepsOf.get(input);
      // The first layer gains no speed, and its rounding would double the error.
      if (inputStep === undefined) return float.operands(input, kernel, bias);
      const { shape, data } = reorderKernel(kernel, "outputs first");
      const length = data.length / bias.data.length;
      const steps = bias.data.map((value, output) => {
        const row = data.subarray(output * length, (output + 1) * length);
        const largest = row.reduce((most, weight) => Math.max(most, Math.abs(weight)), 0);
        return Math.max(largest / MOST_WEIGHT, Math.abs(value) / inputStep / MOST_BIAS, LEAST_STEP);
      });
      const biasSteps = steps.map((step) => step * inputStep);
      return [
        widened(
          shape,
          Int8Array.from(data, (weight, at) => Math.round(weight / steps[Math.floor(at / length)]!)),
          steps,
        ),
        widened(
          bias.shape,
          Int32Array.from(bias.data, (value, at) => Math.round(value / biasSteps[at]!)),
          biasSteps,
        ),
      ];
    },
  };
}

/** `ranges` are those of `activationsOnnx`'s outputs, in order. The first layer and the heads stay in floating point. */
export function toEightBitOnnx(architecture: Architecture, weights: Weights, ranges: Vec2[]): Uint8Array {
  const graph = new OnnxGraph(true);
  return graph.finish(writeLayers(graph, architecture, weights, eightBitArithmetic(graph, ranges)));
}
