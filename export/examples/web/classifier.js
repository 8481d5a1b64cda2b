// A keras-text-zoo .tflite on LiteRT.js. Call loadLiteRt() once before using it.

import { loadAndCompile, Tensor } from "@litertjs/core";

const FORMAT_VERSION = 1;

/** A copy of one output. LiteRT's tensors are not garbage-collected. */
async function run(model, signature, inputs, output) {
  let outputs = {};
  try {
    outputs = await model.run(signature, inputs);
    return (await outputs[output].data()).slice();
  } finally {
    for (const tensor of Object.values(inputs)) tensor.delete();
    for (const tensor of Object.values(outputs)) tensor.delete();
  }
}

export class Classifier {
  #model;

  constructor(model, info) {
    this.#model = model;
    /** The model's labels, inputs, max_bytes, multi_label and thresholds. */
    this.info = info;
  }

  /** @param {string | URL | Uint8Array} source The file's address, or its bytes. */
  static async load(source) {
    // The tokenizer's shapes depend on the text, which only the CPU backend allows.
    const model = await loadAndCompile(source, { accelerator: "wasm" });
    try {
      const json = await run(model, "zoo_info", {}, "json");
      const info = JSON.parse(new TextDecoder().decode(json));
      if (info.format_version > FORMAT_VERSION) {
        throw new Error(`Format ${info.format_version} is newer than this client.`);
      }
      return new Classifier(model, info);
    } catch (error) {
      model.delete();
      throw error;
    }
  }

  /** A probability for each of info.labels, from a text for each of info.inputs. */
  async scores(...texts) {
    const { inputs: names, max_bytes: size } = this.info;
    if (texts.length !== names.length) {
      throw new Error(`This model takes: ${names.join(", ")}.`);
    }
    const inputs = {};
    for (const [index, name] of names.entries()) {
      const buffer = new Uint8Array(size);
      buffer.set(new TextEncoder().encode(texts[index]).subarray(0, size));
      inputs[name] = new Tensor(buffer, [size]);
    }
    return [...(await run(this.#model, "serving_default", inputs, "probabilities"))];
  }

  /** The best label, or for a multi-label model each that reaches its threshold. */
  decide(scores) {
    const { labels, multi_label: multiLabel, thresholds } = this.info;
    if (multiLabel) return labels.filter((_, i) => scores[i] >= Math.fround(thresholds[i]));
    return [labels[scores.reduce((best, s, i) => (s > scores[best] ? i : best), 0)]];
  }

  delete() {
    this.#model.delete();
  }
}
