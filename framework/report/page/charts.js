// Elements, numbers and charts. Text only ever enters the page as text nodes.

const COLOURS = ["#2166ac", "#e08214", "#1b9e77", "#c0392b", "#7b52ab", "#8c6d31", "#d6609e"];
const NOTHING = "#f3d9b1";
const SVG = document.querySelector("svg").namespaceURI;

const byId = (id) => document.getElementById(id);

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.flat().filter((child) => child != null && child !== false));
  return element;
}
const html = (tag, attributes = {}, ...children) =>
  filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS(SVG, tag), attributes, children);
const label = (x, y, text, anchor = "middle", more = {}) =>
  svg("text", { x, y, "text-anchor": anchor, ...more }, text);

const count = (n) => n.toLocaleString("en-US");
const countOf = (n, noun) => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;
const percent = (share) => `${+(100 * share).toPrecision(share < 0.1 ? 2 : 3)}%`;
const magnitude = (x) => (x === 0 ? "0" : x.toExponential(1));
const shorten = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);

function score(x) {
  const size = Math.abs(x);
  if (size >= 1e6 || (size > 0 && size < 1e-3)) return magnitude(x);
  return x.toFixed(size < 10 ? 3 : size < 1000 ? 1 : 0);
}

function tickText(x) {
  const size = Math.abs(x);
  if (size >= 1e6 || (size > 0 && size < 1e-2)) return Number(x.toPrecision(4)).toExponential();
  return size >= 1e4 ? `${+(x / 1000).toPrecision(6)}k` : `${+x.toPrecision(6)}`;
}

function extent(values) {
  let [low, high] = [Infinity, -Infinity];
  for (const value of values) [low, high] = [Math.min(low, value), Math.max(high, value)];
  return low <= high ? [low, high] : [0, 1];
}

const quantile = (sorted, share) => sorted[Math.round(share * (sorted.length - 1))];

function linearTicks(low, high, whole) {
  const rough = (high - low) / 5;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = Math.max(whole ? 1 : 0, power * [1, 2, 5, 10].find((m) => m * power >= rough * 0.9));
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, i) => (first + i) * step);
}

function logTicks(low, high) {
  const ticks = [];
  const decades = Math.log10(high / low);
  for (let e = Math.floor(Math.log10(low)); 10 ** e <= high; e += Math.ceil(decades / 6)) {
    ticks.push(...(decades > 2.5 ? [1] : [1, 2, 5]).map((m) => m * 10 ** e));
  }
  return ticks.filter((tick) => tick >= low && tick <= high);
}

/** Maps values onto the pixels from `from` to `to`; values out of range go to the edge. */
function makeAxis({ range, log, whole }, values, from, to) {
  let [low, high] = range ?? extent(values);
  const isLog = log && low > 0 && high > 8 * low;
  const [forward, back] = isLog ? [Math.log, Math.exp] : [(x) => x, (x) => x];
  const span = forward(high) - forward(low);
  const margin = span > 1e-6 * Math.abs(high) ? 0.04 * span : Math.abs(high) || 1;
  [low, high] = [forward(low) - margin, forward(high) + margin];
  const share = (x) => Math.min(1, Math.max(0, (forward(x) - low) / (high - low)));
  return {
    at: (x) => +(from + (to - from) * share(x)).toFixed(1),
    ticks: isLog ? logTicks(back(low), back(high)) : linearTicks(low, high, whole),
  };
}

/** A series has `points` of [x, y, tooltip?, radius?], and is a line unless it has `dots` or is an `area`. */
function drawSeries({ points, colour, dots, area, opacity = 1 }, x, y) {
  const MOST_TOOLTIPS = 1500;
  const place = (point) => `${x.at(point[0])} ${y.at(point[1])}`;
  const style = { class: "series", stroke: colour, "stroke-opacity": opacity };
  if (area) {
    return svg("path", { d: `M${points.map(place).join("L")}`, fill: colour, opacity: 0.75 });
  }
  if (dots && points.length > MOST_TOOLTIPS) {
    const d = points.map((point) => `M${place(point)}h0`).join("");
    return svg("path", { ...style, d, "stroke-width": 2.5 });
  }
  const radius = dots ?? (points.length <= 30 ? 2.2 : 0);
  const circle = (point) =>
    svg(
      "circle",
      { cx: x.at(point[0]), cy: y.at(point[1]), r: point[3] ?? radius },
      point[2] && svg("title", {}, point[2]),
    );
  return svg(
    "g",
    { fill: colour, "fill-opacity": opacity },
    !dots && svg("path", { ...style, d: `M${points.map(place).join("L")}`, "stroke-width": 1.8 }),
    radius > 0 ? points.map(circle) : [],
  );
}

/** A guide is {x}, {y} or {diagonal: [low, high]}, with an optional `text`. */
function drawGuide(guide, x, y, frame) {
  let ends = [frame.left, y.at(guide.y), frame.right, y.at(guide.y)];
  if ("x" in guide) ends = [x.at(guide.x), frame.top, x.at(guide.x), frame.bottom];
  if (guide.diagonal) ends = guide.diagonal.flatMap((value) => [x.at(value), y.at(value)]);
  const [x1, y1, x2, y2] = ends;
  const onRight = x2 > (frame.left + frame.right) / 2;
  const textY = "x" in guide ? (y1 + y2) / 2 : y1 - 4;
  return [
    svg("line", { class: "guide", x1, y1, x2, y2 }),
    guide.text && label(x2 + (onRight ? -4 : 4), textY, guide.text, onRight ? "end" : "start"),
  ];
}

function chart({ series, x: xSpec, y: ySpec = {}, guides = [], width = 370, height = 180 }) {
  const frame = { left: ySpec.title ? 50 : 44, right: width - 8, top: 6, bottom: height - 32 };
  const points = series.flatMap((one) => one.points);
  const levels = guides.filter((guide) => "y" in guide).map((guide) => guide.y);
  const x = makeAxis(
    xSpec,
    points.map((point) => point[0]),
    frame.left,
    frame.right,
  );
  const y = makeAxis(
    ySpec,
    points.map((point) => point[1]).concat(levels),
    frame.bottom,
    frame.top,
  );
  const grid = (x1, y1, x2, y2) => svg("line", { class: "grid", x1, y1, x2, y2 });
  const upright = { transform: "rotate(-90)" };
  return svg(
    "svg",
    { class: "chart", viewBox: `0 0 ${width} ${height}`, role: "img" },
    x.ticks.map((tick) => grid(x.at(tick), frame.top, x.at(tick), frame.bottom)),
    y.ticks.map((tick) => grid(frame.left, y.at(tick), frame.right, y.at(tick))),
    x.ticks.map((tick) => label(x.at(tick), frame.bottom + 14, tickText(tick))),
    y.ticks.map((tick) => label(frame.left - 5, y.at(tick) + 4, tickText(tick), "end")),
    label((frame.left + frame.right) / 2, height - 3, xSpec.title),
    ySpec.title && label(-(frame.top + frame.bottom) / 2, 10, ySpec.title, "middle", upright),
    series.filter((one) => one.points.length > 0).map((one) => drawSeries(one, x, y)),
    guides.flatMap((guide) => drawGuide(guide, x, y, frame)),
  );
}

const swatch = (colour, text) =>
  html("span", {}, html("i", { style: `background:${colour}` }), text);
const legend = (...entries) => html("div", { class: "legend" }, ...entries);
const card = (title, note, ...content) =>
  html(
    "div",
    { class: "card" },
    html("h3", { title }, title),
    note && html("p", {}, note),
    ...content,
  );

function blend(stops, share) {
  const place = Math.min(Math.max(share, 0), 1) * (stops.length - 1);
  const i = Math.min(Math.floor(place), stops.length - 2);
  const mixed = stops[i].map((low, c) => Math.round(low + (stops[i + 1][c] - low) * (place - i)));
  return `rgb(${mixed})`;
}
const blues = (share) =>
  blend(
    [
      [240, 246, 252],
      [107, 174, 214],
      [8, 69, 148],
    ],
    share,
  );
const redToBlue = (share) =>
  blend(
    [
      [178, 24, 43],
      [247, 247, 247],
      [33, 102, 172],
    ],
    share,
  );

function ramp(colourOf, low, high) {
  const style = `background:linear-gradient(to right,${[0, 0.5, 1].map(colourOf)})`;
  return html("span", {}, low, html("i", { class: "ramp", style }), high);
}

/** Cells of size 1 by 1, as one path for each colour. */
function heatCells(rows, cols, colourAt) {
  const paths = new Map();
  for (let row = 0; row < rows; row++) {
    for (let col = 0, end; col < cols; col = end) {
      const colour = colourAt(row, col);
      for (end = col + 1; end < cols && colourAt(row, end) === colour;) end++;
      paths.set(colour, `${paths.get(colour) ?? ""}M${col} ${row}H${end}v1H${col}z`);
    }
  }
  return [...paths].map(([fill, d]) => svg("path", { fill, d }));
}

/** A column has `title` and `value(item)`, and for numbers a `format`. */
function tableRow(columns, item) {
  const cell = (column) => {
    const value = column.value(item);
    if (!column.format) return html("td", { class: "words", title: value }, value);
    if (value == null) return html("td", {}, value === null ? "–" : "");
    return html("td", column.isBad?.(value) ? { class: "bad" } : {}, column.format(value));
  };
  return html("tr", {}, columns.map(cell));
}
const headCell = (column, content) =>
  html("th", column.format ? {} : { class: "words" }, content ?? column.title);
