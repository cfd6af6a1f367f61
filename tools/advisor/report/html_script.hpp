// The page's script. The address's fragment says what is shown, so every view can be linked to.
#pragma once

#include <string_view>

namespace tally::advisor {

inline constexpr std::string_view html_script = R"js(
const byId = (id) => document.getElementById(id);
const {loops, files, claims, remedies, patterns} = JSON.parse(byId("advice").textContent);
const isProfiled = "share" in loops[0];

// Strings become text nodes, so no markup in them is ever parsed.
function make(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const name in attributes) node.setAttribute(name, attributes[name]);
  for (const child of children.flat()) if (child) node.append(child);
  return node;
}

function prose(text) {
  return text.split("`").map((part, i) => (i % 2 ? make("code", {}, part) : part));
}

// Places ----------------------------------------------------------------------------------------

for (const file of files) {
  // Controls would hide or reorder the text. What replaces them keeps every offset.
  file.text = file.text
      .replace(/\r(?!\n)/g, "\n")
      .replace(/[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g, "\ufffd");
  file.starts = [file.text.startsWith("\ufeff") ? 1 : 0];
  for (const end of file.text.matchAll(/\n(?!$)/g)) file.starts.push(end.index + 1);
  file.loopAtLine = new Map();
}

// Counts from 0.
function lineOf(file, offset) {
  let [low, high] = [0, file.starts.length];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (file.starts[middle] <= offset) low = middle;
    else high = middle;
  }
  return low;
}

const placeOf = ([file, start]) => `${files[file].name}:${lineOf(files[file], start) + 1}`;
const titleOf = (span) => placeOf(span).split("/").pop();

const loopByKey = new Map();
for (const loop of loops) {
  const file = files[loop.span[0]];
  const line = lineOf(file, loop.span[1]);
  loop.place = placeOf(loop.span);
  loop.title = titleOf(loop.span);
  loop.key = loop.place;
  if (file.loopAtLine.has(line)) loop.key += `:${loop.span[1] - file.starts[line] + 1}`;
  else file.loopAtLine.set(line, loop);
  while (loopByKey.has(loop.key)) loop.key += "'";  // the loops of one macro share a column too
  loopByKey.set(loop.key, loop);
  loop.link = "#loop=" + encodeURIComponent(loop.key).replace(/%3A/g, ":").replace(/%2F/g, "/");
}

const remarksOf = (loop) => loop.reasons.flatMap((reason) => [reason, ...reason.notes]);

// The source --------------------------------------------------------------------------------------

// The browser lays out only the chunks in sight, yet can search them all.
const chunkLines = 200;
const source = byId("source");
let markedChunks = [];

function makeGutter(file, first, end) {
  const gutter = make("pre", {class: "gutter", "aria-hidden": "true"});
  let numbers = "";
  for (let line = first; line < end; line++) {
    const loop = file.loopAtLine.get(line);
    if (loop) {
      const attributes = {href: loop.link, class: loop.parallel, tabindex: -1};
      gutter.append(numbers, make("a", attributes, `${line + 1}`));
    }
    numbers = loop ? "\n" : `${numbers}${line + 1}\n`;
  }
  gutter.append(numbers);
  return gutter;
}

function makeView(file) {
  file.band = make("div", {class: "band"});
  file.view = make("div", {class: "file"}, file.band);
  file.view.style.setProperty("--digits", `${file.starts.length}`.length);
  file.chunks = [];
  for (let first = 0; first < file.starts.length; first += chunkLines) {
    const last = Math.min(first + chunkLines, file.starts.length);
    const [start, end] = [file.starts[first], file.starts[last] ?? file.text.length];
    const code = make("pre", {class: "code"}, file.text.slice(start, end));
    const node = make("div", {class: "chunk"}, makeGutter(file, first, last), code);
    node.style.setProperty("--lines", last - first);
    file.view.append(node);
    file.chunks.push({file, start, end, code, marks: []});
  }
}

// Marks may overlap, so the text is cut wherever one starts or ends.
function paint({file, start, end, code, marks}) {
  const edges = marks
      .flatMap((mark) => [[Math.max(mark.span[1], start), mark], [Math.min(mark.span[2], end), mark]])
      .sort((a, b) => a[0] - b[0]);
  const open = new Set();
  let done = start;
  code.replaceChildren();
  for (const [offset, mark] of edges) {
    const text = file.text.slice(done, offset);
    if (text && open.size) {
      const classes = [...open].map((each) => each.class).join(" ");
      const title = [...open].map((each) => each.title).filter(Boolean).join("\n");
      code.append(make("span", {class: classes, title}, text));
    } else if (text) {
      code.append(text);
    }
    if (!open.delete(mark)) open.add(mark);
    done = offset;
  }
  code.append(file.text.slice(done, end));
}

function marksOf(loop, target) {
  const mentions = loop.variables.flatMap((variable) => {
    const {key, title} = patterns.find((pattern) => pattern.key === variable.pattern);
    return variable.mentions.map((span) => ({span, class: `use ${key}`, title}));
  });
  const accesses = loop.reasons
      .flatMap((reason) => reason.notes)
      .map((note) => ({span: note.span, class: "access", title: note.text}));
  return [...mentions, ...accesses, {span: target?.span, class: "target"}];
}

function showMarks(file, marks) {
  const stale = markedChunks;
  for (const chunk of stale) chunk.marks = [];
  const chunkOf = (offset) => Math.floor(lineOf(file, offset) / chunkLines);
  for (const mark of marks.filter(({span}) => span && files[span[0]] === file)) {
    for (let i = chunkOf(mark.span[1]); i <= chunkOf(mark.span[2]); i++) {
      file.chunks[i].marks.push(mark);
    }
  }
  markedChunks = file.chunks.filter((chunk) => chunk.marks.length);
  new Set([...stale, ...markedChunks]).forEach(paint);
}

// Leaves the source where it is if the span is in sight already.
function scrollToSpan(file, [, start, end]) {
  const height = file.view.offsetHeight / file.starts.length;
  const [top, bottom] = [lineOf(file, start) * height, (lineOf(file, end) + 1) * height];
  if (top < source.scrollTop || bottom > source.scrollTop + source.clientHeight) {
    source.scrollTop = top - Math.max(2 * height, (source.clientHeight - (bottom - top)) / 3);
  }
  source.scrollLeft = 0;
}

function showSource(loop, target) {
  const span = target?.span ?? loop.span;
  const file = files[span[0]];
  if (!file.view) makeView(file);
  if (!file.view.isConnected) source.replaceChildren(file.view);
  byId("file-name").textContent = file.name;
  const first = lineOf(file, loop.span[1]);
  file.band.hidden = span[0] !== loop.span[0];
  file.band.style.setProperty("--first", first);
  file.band.style.setProperty("--lines", lineOf(file, loop.span[2] - 1) - first + 1);
  showMarks(file, marksOf(loop, target));
  scrollToSpan(file, span);
  source.querySelector(".target")?.scrollIntoView({block: "nearest", inline: "nearest"});
}

// The selected loop -------------------------------------------------------------------------------

const badge = (loop) => make("span", {class: `verdict ${loop.parallel}`}, loop.parallel);
const titled = (title, list) => (list.firstChild ? [make("h3", {}, title), list] : []);

function variableEntry(variable) {
  const text = [
    variable.operator,
    variable.proven === false && "not proven",
    variable.used_after && "used after the loop",
  ].filter(Boolean).join(", ");
  return make("span", {}, make("code", {class: `use ${variable.pattern}`}, variable.name),
              text && make("span", {class: "faint"}, ` (${text})`));
}

function patternEntry(loop, {key, title}) {
  const variables = loop.variables.filter((variable) => variable.pattern === key);
  return [make("dt", {}, make("a", {href: `#pattern-${key}`}, title)),
          make("dd", {}, variables.map(variableEntry))];
}

function meaningEntry({key, title}) {
  return make("li", {class: "meaning"}, make("span", {class: `use ${key}`}, title), " ",
              byId(`pattern-${key}`).querySelector("p").textContent);
}

function reasonEntry(loop, reason, numbers) {
  const linkTo = (remark) => remark.span &&
      make("a", {href: `${loop.link}&note=${numbers.get(remark)}`}, titleOf(remark.span));
  const notes = reason.notes.map((note) => make("li", {}, linkTo(note), " ", prose(note.text)));
  return make("li", {class: `reason ${loop.parallel}`},
              make("p", {}, prose(reason.text), " ", !notes.length && linkTo(reason)),
              notes.length && make("ul", {}, notes),
              make("p", {class: "faint"}, remedies[reason.kind]));
}

function showDetails(loop) {
  const numbers = new Map(remarksOf(loop).map((remark, number) => [remark, number]));
  const reasons = loop.reasons.map((reason) => reasonEntry(loop, reason, numbers));
  const assumptions = loop.assumptions.map((text) => make("li", {}, prose(text)));
  const present = patterns.filter(({key}) => loop.variables.some((each) => each.pattern === key));
  const time = isProfiled ?
      ` It takes ${loop.time} of the run, so the most that the run could gain is ${loop.gain}.` : "";
  byId("details").replaceChildren(
      make("h2", {}, loop.title, badge(loop)),
      make("p", {}, "This loop in ", make("code", {}, loop.function),
           ` ${claims[loop.parallel]}.${time}`),
      ...titled("Variables", make("dl", {}, present.flatMap((each) => patternEntry(loop, each)))),
      ...titled("Reasons", make("ul", {}, reasons)),
      ...titled("Assumptions", make("ul", {}, assumptions)),
      ...titled("What the patterns mean", make("ul", {}, present.map(meaningEntry))));
  byId("details").scrollTop = 0;
}

// The list ----------------------------------------------------------------------------------------

const list = byId("list");
const rows = byId("loops");
let listed = loops;
let selected;

function makeRow(loop) {
  const depth = isProfiled && loop.depth > 1 ? `, depth ${loop.depth}` : "";
  const link = make("a", {href: loop.link, title: `${loop.place} in ${loop.function}${depth}`},
                    make("b", {}, loop.title), badge(loop), make("small", {}, loop.function + depth),
                    isProfiled && make("small", {}, `${loop.time} \u00b7 ${loop.gain}`));
  if (isProfiled) link.style.setProperty("--share", `${100 * loop.share}%`);
  else link.style.setProperty("--indent", Math.min(loop.depth - 1, 6));
  return make("li", {}, link);
}

// The page holds only the rows near the window, and the one that is the list's stop for Tab.
function showRows() {
  const margin = 60;
  rows.style.setProperty("--rows", listed.length);
  const middle = listed.length * (list.scrollTop + list.clientHeight / 2) / rows.offsetHeight;
  const stop = Math.max(listed.indexOf(selected), 0);
  const shown = listed.flatMap((loop, i) => {
    if (i !== stop && Math.abs(i - middle) > margin) return [];
    const row = (loop.row ??= makeRow(loop));
    row.style.setProperty("--row", i);
    Object.assign(row, {ariaPosInSet: i + 1, ariaSetSize: listed.length});
    row.firstChild.tabIndex = i === stop ? 0 : -1;
    row.firstChild.ariaCurrent = loop === selected ? "true" : null;
    return row;
  });
  // A row that stays is not moved, since that would take its focus.
  for (const row of [...rows.children]) if (!shown.includes(row)) row.remove();
  shown.forEach((row, i) => row.isConnected || rows.insertBefore(row, rows.children[i] ?? null));
}

function filterList() {
  const words = byId("filter").value.toLowerCase().split(/\s+/);
  const verdict = byId("verdicts").value;
  listed = loops.filter((loop) => {
    const names = [loop.place, loop.function, ...loop.variables.map((variable) => variable.name)];
    const text = names.join(" ").toLowerCase();
    return words.every((word) => text.includes(word)) && [loop.parallel, ""].includes(verdict);
  });
  byId("no-match").hidden = listed.length > 0;
  showRows();
}

function select(loop) {
  selected = loop;
  showRows();
  loop.row?.scrollIntoView({block: "nearest"});
  showDetails(loop);
}

// Navigation --------------------------------------------------------------------------------------

function followAddress() {
  const fields = new URLSearchParams(location.hash.slice(1));
  if (selected && location.hash && !fields.has("loop")) return;  // a link to another section
  const loop = loopByKey.get(fields.get("loop")) ?? loops[0];
  if (loop !== selected) select(loop);
  showSource(loop, remarksOf(loop)[fields.get("note")]);
  for (const link of byId("details").querySelectorAll("a")) {
    link.ariaCurrent = link.hash === location.hash ? "true" : null;
  }
}

function moveTo(index) {
  const loop = listed[Math.max(0, Math.min(index, listed.length - 1))];
  if (!loop) return;
  history.replaceState(null, "", loop.link);
  followAddress();
  loop.row.firstChild.focus({preventScroll: true});
}

function actionOf({key, target}) {
  const at = listed.indexOf(selected);
  const [next, previous] = [() => moveTo(at + 1), () => moveTo(at - 1)];
  const [first, last] = [() => moveTo(0), () => moveTo(Infinity)];
  if (target.matches("input")) return {Enter: first, ArrowDown: first}[key];
  if (target.matches("select")) return undefined;
  const inList = list.contains(target) && {ArrowDown: next, ArrowUp: previous, Home: first, End: last};
  return {j: next, k: previous, "/": () => byId("filter").focus(), ...inList}[key];
}

addEventListener("keydown", (event) => {
  const action = event.altKey || event.ctrlKey || event.metaKey ? undefined : actionOf(event);
  if (!action) return;
  event.preventDefault();
  action();
});
addEventListener("hashchange", followAddress);
list.addEventListener("scroll", showRows);
byId("filter").addEventListener("input", filterList);
byId("verdicts").addEventListener("change", filterList);
// Showing the first loop must not scroll away from what stands above the panes.
const startingTop = scrollY;
followAddress();
if (!location.hash.includes("loop=")) scrollTo(0, startingTop);
)js";

}  // namespace tally::advisor
