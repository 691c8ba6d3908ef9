import { BATCH_NORM_EPSILON, convolutionOf, type Architecture, type Convolution } from "./layers.js";
import { OnnxGraph } from "./onnx-graph.js";
import { reorderKernel, type Values, type Weights } from "./weights.js";

/** Batch norm is folded into the convolutions. */
export function toOnnx(architecture: Architecture, weights: Weights, { half = false } = {}): Uint8Array {
  const graph = new OnnxGraph(half);
  const stored = new Map<Values, string>();

  function convolve(input: string, kernelValues: Values, bias: Values, options?: Convolution): string {
    const { kernel, stride, valid } = convolutionOf(options);
    // TensorFlow's "same" padding, for sizes that the stride divides: the odd pixel goes at the end.
    const padding = stride.map((step) => (valid ? 0 : Math.max(0, kernel - step)));
    const pads = [...padding.map((total) => total >> 1), ...padding.map((total) => total - (total >> 1))];
    if (!stored.has(kernelValues))
      stored.set(kernelValues, graph.constant(reorderKernel(kernelValues, "outputs first")));
    const attributes = { kernel_shape: [kernel, kernel], strides: stride, pads };
    return graph.node("Conv", [input, stored.get(kernelValues)!, graph.constant(bias)], attributes);
  }

  const outputs = architecture<string>(
    {
      block(name, input, channels, options = {}) {
        const of = (part: string) => weights.get(`${name}.${part}`)!;
        const [kernel, variances, means] = [of("kernel"), of("variance").data, of("mean").data];
        const gains = of("scale").data.map((scale, at) => scale / Math.sqrt(variances[at]! + BATCH_NORM_EPSILON));
        const folded = { ...kernel, data: kernel.data.map((weight, at) => weight * gains[at % channels]!) };
        const bias = { shape: [channels], data: of("shift").data.map((shift, at) => shift - gains[at]! * means[at]!) };
        const normalized = convolve(input, folded, bias, options);
        return graph.node("Relu", [options.plus ? graph.node("Add", [normalized, options.plus]) : normalized]);
      },
      plain(name, input, _channels, options = {}) {
        const sum = convolve(input, weights.get(`${name}.kernel`)!, weights.get(`${name}.bias`)!, options);
        return options.activation === "linear"
          ? sum
          : graph.node(options.activation === "tanh" ? "Tanh" : "Relu", [sum]);
      },
      head: (name, input) =>
        convolve(input, weights.get(`${name}.weight`)!, weights.get(`${name}.bias`)!, { kernel: 1 }),
      upsample: (input, factor = [2, 2]) =>
        graph.node("Resize", [input, "", graph.constant({ shape: [4], data: Float32Array.of(1, 1, ...factor) })], {
          mode: "nearest",
          coordinate_transformation_mode: "asymmetric",
          nearest_mode: "floor",
        }),
      pool: (input) => graph.node("MaxPool", [input], { kernel_shape: [2, 2], strides: [2, 2] }),
      channels: (input, first, count) =>
        graph.node("Slice", [input, ...[first, first + count, 1].map((at) => graph.integers(at))]),
      join: (inputs) => graph.node("Concat", inputs, { axis: 1 }),
      dropout: (input) => input,
    },
    graph.channelsFirst("patches"),
  );
  for (const [name, output] of Object.entries(outputs)) graph.channelsLast(output, name);
  return graph.finish(Object.keys(outputs));
}
