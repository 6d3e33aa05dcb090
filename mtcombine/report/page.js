"use strict";
// Users' text only ever goes into text nodes and attributes, never into markup.

const PAGE_SIZE = 100;
const RIGHT_TO_LEFT = /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}\p{sc=Adlam}]/gu;

const byId = (id) => document.getElementById(id);
const { summary, metrics, scores, segments, groups, lang } = JSON.parse(byId("data").textContent);
const supported = new Map(Object.entries(summary.supported));
const backbones = new Map(Object.entries(summary.backbones));
const systems = [...new Set([...supported.keys(), ...backbones.keys()])].sort(
  (a, b) => (supported.get(b) ?? 0) - (supported.get(a) ?? 0),
);
let chosenBin = null;
let matches = [];

const count = (number) => number.toLocaleString("en");
const percent = (part, whole) => `${((100 * part) / (whole || 1)).toFixed(1)}%`;
// Steps of the golden angle keep any number of hues apart.
const hue = (system) => (215 + 137.5 * systems.indexOf(system)) % 360;

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

function styled(made, property, value) {
  made.style.setProperty(property, value);
  return made;
}

function showTotals() {
  const totals = [
    ["segments", count(summary.segments)],
    ["mean confidence", summary.scored ? (summary.score_sum / summary.scored).toFixed(2) : "–"],
    ["doubtful words", percent(summary.doubtful, summary.words)],
  ];
  if (systems.length) totals.push(["spliced segments", percent(summary.spliced, summary.scored)]);
  for (const [label, value] of totals) {
    byId("totals").append(element("div", "", element("dt", "", label), element("dd", "", value)));
  }
  byId("spliced-label").hidden = !summary.spliced;
  byId("sampled").hidden = segments.length === summary.segments;
  byId("sampled").textContent =
    `This list${scores.length ? " and the score table use" : " is"} a random sample of ` +
    `${count(segments.length)} segments. The other figures count all ${count(summary.segments)}.`;
}

function showHistogram() {
  const bins = summary.histogram;
  const bars = bins.map((size, bin) => {
    const bar = styled(element("button"), "--size", `max(${size ? 1 : 0}px, ${percent(size, Math.max(...bins))})`);
    bar.title = `${(bin / bins.length).toFixed(2)} to ${((bin + 1) / bins.length).toFixed(2)}: ${count(size)}`;
    bar.onclick = () => {
      chosenBin = chosenBin === bin ? null : bin;
      bars.forEach((other, place) => other.setAttribute("aria-pressed", place === chosenBin));
      refresh();
    };
    return bar;
  });
  byId("histogram").append(...bars);
}

function showTable(id, headers, rows) {
  const head = element("tr", "", ...headers.map((header) => element("th", "", header)));
  byId(id).append(element("thead", "", head), element("tbody", "", ...rows));
  byId(`${id}-panel`).hidden = !rows.length;
}

function systemRow(system) {
  const shares = [
    percent(supported.get(system) ?? 0, summary.words),
    percent(backbones.get(system) ?? 0, summary.scored),
  ];
  const cells = shares.map((share) => styled(element("td", "", share), "--size", share));
  return styled(element("tr", "", element("th", "", system), ...cells), "--hue", hue(system));
}

function scoreRow([label, size, values]) {
  const cells = [count(size), ...values.map((value) => value.toFixed(1))];
  return element("tr", "", element("th", "", label), ...cells.map((cell) => element("td", "", cell)));
}

// By most letters, since dir="auto" goes by the first, which may belong to a name or a tag.
function paragraph(className, text, children = [text]) {
  const made = element("p", className, ...children);
  const letters = (pattern) => text.replace(/<[^<>]*>|https?:\S+/g, "").match(pattern)?.length ?? 0;
  made.dir = letters(RIGHT_TO_LEFT) * 3 > letters(/\p{L}/gu) ? "rtl" : "ltr";
  return made;
}

function wordElement(text, [, , confidence, ok, group]) {
  const made = element("span", ok ? "" : "doubtful", text);
  made.title = [`confidence ${confidence}%`, groups[group].join(", ")].filter(Boolean).join("\n");
  return ok ? made : styled(made, "--shade", 0.6 - 0.005 * Math.min(confidence, 90));
}

function phraseElement(names) {
  if (!names.length) return element("span");
  const made = styled(element("span", "phrase"), "--hue", hue(names[0]));
  made.dataset.label = names.length > 2 ? `${names[0]} +${names.length - 1}` : names.join(", ");
  made.title = names.join(", ");
  return made;
}

function textElement(segment) {
  const characters = Array.from(segment.text); // Offsets count code points.
  let done = 0;
  const upTo = (end) => characters.slice(done, (done = Math.max(done, end))).join("");
  const parts = [];
  let first = 0;
  for (const [end, group] of segment.phrases) {
    const phrase = phraseElement(groups[group]);
    parts.push(upTo(segment.words[first][0]), phrase);
    for (const word of segment.words.slice(first, end)) {
      phrase.append(upTo(word[0]), wordElement(upTo(word[1]), word));
    }
    first = end;
  }
  const made = paragraph("text", segment.text, [...parts, upTo(characters.length)]);
  made.lang = lang ?? "";
  return made;
}

function segmentElement(segment) {
  const isLocked = segment.bin === null;
  const score = element("div", "score", isLocked ? "locked" : segment.score.toFixed(2));
  styled(score, "--size", percent(isLocked ? 0 : segment.score, 1));
  const texts = [
    ...(segment.source ? [paragraph("source", segment.source)] : []),
    textElement(segment),
    ...segment.references.map((reference) => paragraph("reference", reference)),
  ];
  const margin = element("div", "", score, element("div", "id", segment.id));
  return element("li", segment.spliced ? "spliced" : "", margin, element("div", "", ...texts));
}

function showMore() {
  const shown = byId("segments").childElementCount;
  byId("segments").append(...matches.slice(shown, shown + PAGE_SIZE).map(segmentElement));
  byId("more").hidden = shown + PAGE_SIZE >= matches.length;
}

function holds(segment, query) {
  segment.searched ??= [segment.text, segment.source, ...segment.references].join("\n").toLowerCase();
  return segment.id.toLowerCase() === query || segment.searched.includes(query);
}

function refresh() {
  const query = byId("search").value.trim().normalize().toLowerCase();
  const direction = Number(byId("order").value);
  const splicedOnly = byId("spliced").checked;
  matches = segments
    .filter((segment) => (chosenBin === null || segment.bin === chosenBin) && (segment.spliced || !splicedOnly))
    .filter((segment) => !query || holds(segment, query))
    .sort((a, b) => direction * (a.score - b.score));
  byId("count").textContent = `${count(matches.length)} of ${count(segments.length)}`;
  byId("segments").replaceChildren();
  showMore();
}

showTotals();
showHistogram();
showTable("systems", ["", "words supported", "backbone of"], systems.map(systemRow));
showTable("scores", ["", "segments", ...metrics], scores.map(scoreRow));
for (const id of ["search", "order", "spliced"]) byId(id).oninput = refresh;
byId("more").onclick = showMore;
refresh();
