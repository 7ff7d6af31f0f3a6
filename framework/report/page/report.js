// The sections of the page, drawn from the data that html_report.cpp writes.

const MOST_HEADS_SHOWN = 6;

function showSummary(data, tasks) {
  const { run, rows } = data;
  document.title = `${data.title} · Lacuna report`;
  byId("title").textContent = data.title;
  const ending = run.stopped_early
    ? "Stopped early"
    : run.ending[0].toUpperCase() + run.ending.slice(1);
  const kept = run.ending === "finished" ? `, and kept epoch ${run.kept_epoch}` : "";
  byId("subtitle").textContent =
    `${ending} after ${countOf(run.epochs, "epoch")} and ${countOf(run.steps, "step")}${kept}. ` +
    `The model has ${countOf(data.weights, "weight")}.`;

  const tile = (title, value, note) =>
    html(
      "div",
      { class: "tile" },
      html("span", { title }, title),
      html("b", {}, value),
      html("span", {}, note),
    );
  const labels = tasks.reduce((sum, task) => sum + task.labels, 0);
  const part = PART_NAMES[data.part];
  const headTile = ({ name, metrics: [first] = [] }) =>
    first?.mean != null &&
    tile(
      name,
      score(first.mean),
      `${part} ${metricName(first.name)}, ${countOf(first.tasks, "task")}`,
    );
  filled(byId("summary"), {}, [
    tile(
      "training rows",
      count(rows.train),
      `${count(rows.valid)} valid, ${count(rows.test)} test`,
    ),
    tile(
      "tasks",
      count(tasks.length),
      `${percent(labels / tasks.length / rows.train)} of cells labelled`,
    ),
    data.error != null && tile(`${part} error`, score(data.error), "a constant scores 1"),
    data.heads.slice(0, MOST_HEADS_SHOWN).map(headTile),
  ]);
}

function showFindings({ findings }) {
  const box = ({ serious, message, remedy }) =>
    html(
      "div",
      { class: serious ? "finding serious" : "finding" },
      html("b", {}, serious ? "Serious: " : "Note: "),
      message,
      html("p", {}, remedy),
    );
  const none = html(
    "div",
    { class: "finding none" },
    html("b", {}, "No findings. "),
    "Every check on this run passed.",
  );
  byId("findings").append(...(findings.length > 0 ? findings.map(box) : [none]));
}

function curveCard(title, lines, options) {
  const series = lines
    .map(([name, points], i) => ({
      name,
      points: points.filter((p) => p[1] != null),
      colour: COLOURS[i],
    }))
    .filter((one) => one.points.length > 0);
  const keys = series.map((one) => swatch(one.colour, one.name));
  return series.length > 0 && card(title, null, chart({ series, ...options }), legend(keys));
}

function showCurves(data) {
  const byEpoch = (read) =>
    data.history.map((record) => {
      const value = read(record);
      return [record.epoch, value, value != null && `epoch ${record.epoch}: ${score(value)}`];
    });
  const byStep = (values) => values.map((value, bin) => [data.steps[bin], value]);
  const hasKept = data.run.ending === "finished" && data.run.kept_epoch < data.run.epochs;
  const epochs = {
    x: { title: "epoch", whole: true },
    guides: hasKept ? [{ x: data.run.kept_epoch, text: "kept" }] : [],
  };
  const steps = { x: { title: "step", whole: true }, y: { log: true } };
  const limit = data.clip_norm > 0 ? [{ y: data.clip_norm, text: "clip_norm" }] : [];
  const headCurve = ({ name }) => {
    const metric = Object.keys(data.history[0]?.valid?.heads[name] ?? {}).find(
      (key) => key !== "loss",
    );
    if (!metric)
      return curveCard(
        `${name}: loss`,
        [["training", byEpoch((r) => r.train.heads[name].loss)]],
        epochs,
      );
    const means = byEpoch((r) => r.valid.heads[name][metric]);
    return curveCard(
      `${name}: ${metricName(metric)}`,
      [["validation, mean over tasks", means]],
      epochs,
    );
  };
  const rates = byEpoch((r) => r.lr);
  const losses = [
    ["training", byEpoch((r) => r.train.loss)],
    ["validation", byEpoch((r) => r.valid?.loss)],
  ];
  filled(byId("curves"), {}, [
    curveCard("Loss for each label", losses, epochs),
    curveCard(
      "Relative error",
      [["validation; it chooses the epoch", byEpoch((r) => r.valid?.error)]],
      epochs,
    ),
    data.heads.slice(0, MOST_HEADS_SHOWN).map(headCurve),
    data.heads.length === 1 &&
      curveCard("Objective", [["training", byStep(data.objective)]], steps),
    curveCard("Global gradient norm", [["before clipping", byStep(data.norm)]], {
      ...steps,
      guides: limit,
    }),
    (data.heads.length === 1 || new Set(rates.map((point) => point[1])).size > 1) &&
      curveCard("Learning rate", [["at the epoch's last step", rates]], epochs),
  ]);
  byId("training").hidden = data.run.steps === 0;
}

function showPresence(data) {
  const [LEFT, WIDTH, LEVELS] = [190, 950, 24];
  const bins = data.steps.length;
  byId("presence").hidden = bins === 0;
  if (bins === 0) return;
  const colourOf = (share) => (share === 0 ? NOTHING : blues(Math.round(share * LEVELS) / LEVELS));
  const parts = [];
  let top = 0;
  for (const { name, bands, tasks } of data.heads) {
    const isGrouped = bands.length < tasks.length;
    const height = isGrouped ? 7 : 15;
    const heading = isGrouped
      ? `${name}: ${countOf(tasks.length, "task")}, grouped by their labels`
      : name;
    parts.push(label(LEFT, top + 12, shorten(heading, 120), "start", { "font-weight": 600 }));
    top += 18;
    const transform = `translate(${LEFT} ${top}) scale(${WIDTH / bins} ${height})`;
    const cells = heatCells(bands.length, bins, (b, bin) => colourOf(bands[b].shares[bin]));
    parts.push(svg("g", { transform, "shape-rendering": "crispEdges" }, cells));
    bands.forEach((band, b) => {
      if (isGrouped && b % 3 !== 0) return;
      const y = top + (b + 0.5) * height + 4;
      const group = band.most_labels ? `up to ${countOf(band.most_labels, "label")}` : "no labels";
      const text = isGrouped ? group : tasks[band.task][0];
      if (!isGrouped)
        parts.push(svg("path", { d: `M${LEFT} ${top + b * height}h${WIDTH}`, stroke: "white" }));
      const steps = band.shares.reduce(
        (sum, s, i) => sum + s * (data.steps[i] - (data.steps[i - 1] ?? 0)),
        0,
      );
      parts.push(label(LEFT - 6, y, shorten(text, 28), "end"));
      parts.push(label(LEFT + WIDTH + 6, y, percent(steps / data.run.steps), "start"));
    });
    top += bands.length * height + 4;
  }
  const ticks = linearTicks(0, data.run.steps, true).map((step) =>
    label(LEFT + (WIDTH * step) / data.steps[0] / bins, top + 12, step ? tickText(step) : "step 0"),
  );
  byId("presence-map").append(
    svg("svg", { class: "chart", viewBox: `0 0 1200 ${top + 20}` }, parts, ticks),
    legend(swatch(NOTHING, "absent"), ramp(blues, "present on few steps", "on all")),
  );
}

function mapCard(map) {
  const LAST_LEVEL = 14;
  const rows = map.cells.length / map.cols;
  const colours = map.signed ? redToBlue : blues;
  const colourAt = (row, col) => {
    const letter = map.cells[row * map.cols + col];
    return letter === "."
      ? NOTHING
      : colours((letter.charCodeAt(0) - "a".charCodeAt(0)) / LAST_LEVEL);
  };
  const frame = map.image ? {} : { preserveAspectRatio: "none", height: 150 };
  const picture = svg(
    "svg",
    { class: "map", viewBox: `0 0 ${map.cols} ${rows}`, ...frame },
    heatCells(rows, map.cols, colourAt),
  );
  const top = magnitude(map.top);
  const key = legend(
    map.top > 0 && ramp(colours, map.signed ? "±" : "0", top),
    map.cells.includes(".") && swatch(NOTHING, "unmoved"),
  );
  return card(map.title, map.caption, picture, key);
}

function showWeights(data) {
  for (const map of data.maps) byId(map.image ? "images" : "maps").append(mapCard(map));
  const absences = ({ absent_steps }) =>
    Object.entries(absent_steps).map(([reason, n]) => `${count(n)} ${reason.replace("_", " ")}`);
  const field = (title, key, format) => ({ title, value: (p) => p[key], format });
  const columns = [
    field("parameter", "name"),
    field("shape", "shape", (shape) => shape.map(count).join(" × ")),
    field("steps present", "present_steps", count),
    { title: "steps absent", value: (p) => absences(p).join(", ") || "none" },
    field("units", "units", count),
    field("present in a step", "present_share", percent),
    field("never stepped", "units_never_stepped", count),
    field("initial size", "initial_size", magnitude),
    ...["moved", "gradient", "update"].map((key) => field(key, key, magnitude)),
  ];
  const rows = Object.entries(data.parameters).map(([name, p]) =>
    tableRow(columns, { name, ...p }),
  );
  byId("parameter-table").append(
    html(
      "thead",
      {},
      html(
        "tr",
        {},
        columns.map((column) => headCell(column)),
      ),
    ),
    html("tbody", {}, rows),
  );
  const dead = data.layers.map(
    (layer) => `${count(layer.dead_units)} of ${count(layer.units)} in ${layer.name}`,
  );
  if (dead.length > 0) byId("dead-units").textContent = `Dead ReLU units: ${dead.join(", ")}.`;
}

{
  const data = JSON.parse(byId("data").textContent);
  const tasks = readTasks(data);
  showSummary(data, tasks);
  showFindings(data);
  showCurves(data);
  showTasks(data, tasks);
  showPresence(data);
  showWeights(data);
}
