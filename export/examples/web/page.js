// The page: opens model.tflite or a chosen file, and classifies on each keystroke.

import { loadLiteRt } from "@litertjs/core";
import { Classifier } from "./classifier.js";

const SHOWN_LABELS = 8;
const element = (id) => document.getElementById(id);

let classifier;
let queue = Promise.resolve();

/** One task at a time, so that a model is never deleted while it runs. */
function enqueue(task) {
  queue = queue.then(task).catch((error) => {
    element("error").textContent = error.message ?? "LiteRT.js could not be loaded.";
    element("error").hidden = false;
  });
}

async function open(name, blob) {
  const bytes = new Uint8Array(await blob.arrayBuffer());
  const opened = await Classifier.load(bytes).catch((error) => {
    throw new Error(`Cannot open ${name}. Choose a .tflite from zoo export. (${error.message})`);
  });
  classifier?.delete();
  classifier = opened;

  const { architecture, labels, inputs } = classifier.info;
  const size = `${(blob.size / 1e6).toFixed(2)} MB`;
  element("status").textContent = `${name} · ${architecture} · ${labels.length} labels · ${size}`;
  element("error").hidden = true;
  element("pair").hidden = !inputs.includes("text_pair");
  element("workspace").hidden = false;
  element("text").focus();
  await classify();
}

function row({ label, score, chosen }) {
  const item = element("row").content.firstElementChild.cloneNode(true);
  item.classList.toggle("chosen", chosen);
  item.querySelector(".label").textContent = label;
  item.querySelector(".bar").style.width = `${100 * score}%`;
  item.querySelector("data").value = score;
  item.querySelector("data").textContent = `${(100 * score).toFixed(1)}%`;
  return item;
}

async function classify() {
  const { labels, inputs, max_bytes: maxBytes, min_score: minScore } = classifier.info;
  const texts = inputs.map((name) => element(name).value);
  if (!texts.join("")) {
    element("scores").replaceChildren();
    element("note").textContent = "Scores appear as you type.";
    return;
  }

  const start = performance.now();
  const scores = await classifier.scores(...texts);
  const notes = [`${(performance.now() - start).toFixed(1)} ms`];

  const chosen = new Set(classifier.decide(scores));
  const ranked = labels
    .map((label, index) => ({ label, score: scores[index], chosen: chosen.has(label) }))
    .sort((a, b) => b.score - a.score);
  const shown = ranked.filter((entry, rank) => rank < SHOWN_LABELS || entry.chosen);
  element("scores").replaceChildren(...shown.map(row));

  if (shown.length < labels.length) notes.push(`${shown.length} of ${labels.length} labels`);
  if (!chosen.size) notes.push("No label applies");
  else if (ranked[0].score < (minScore ?? 0)) notes.push("The model is unsure");
  if (texts.some((text) => new Blob([text]).size > maxBytes)) {
    notes.push(`Only the first ${maxBytes.toLocaleString("en")} bytes are read`);
  }
  element("note").textContent = notes.join(" · ");
}

element("workspace").addEventListener("input", () => enqueue(classify));
element("file").addEventListener("change", ({ target }) => {
  const [file] = target.files;
  if (file) enqueue(() => open(file.name, file));
  target.value = ""; // So that a file exported anew can be chosen again.
});

enqueue(async () => {
  element("status").textContent = "Loading…";
  await loadLiteRt("node_modules/@litertjs/core/wasm/");
  const response = await fetch("model.tflite");
  element("status").textContent = "Open a .tflite from zoo export.";
  if (response.ok) await open("model.tflite", await response.blob());
});
