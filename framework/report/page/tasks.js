// The task table, and the plots of its tasks.

const PART_NAMES = { train: "training", valid: "validation", test: "test" };
const METRIC_NAMES = { roc_auc: "ROC AUC", rmse: "RMSE", mae: "MAE", r2: "R²", f1: "F1" };
const metricName = (name) => METRIC_NAMES[name] ?? name.replaceAll("_", " ");

function readTasks(data) {
  return data.heads.flatMap((head) => {
    const plots = new Map((head.plots ?? []).map((plot) => [plot.task, plot]));
    const metrics = (head.metrics ?? []).map((metric) => metric.name);
    return head.tasks.map((row, i) => {
      const [name, labels, present, moved, gradient, update, scored, error, ...scores] = row;
      const metric = (wanted) => scores[metrics.indexOf(wanted)];
      const activity = { present, moved, gradient, update };
      return { name, head, labels, ...activity, scored, error, metric, plot: plots.get(i) };
    });
  });
}

function scoreColumns(data) {
  if (!data.part) return [];
  const names = new Set(data.heads.flatMap((head) => head.metrics.map((metric) => metric.name)));
  return [
    { title: "relative error", value: (t) => t.error, format: score, isBad: (x) => x > 1, base: 1 },
    ...[...names].map((name) => ({
      title: metricName(name),
      value: (t) => t.metric(name),
      format: score,
      base: { roc_auc: 0.5, r2: 0 }[name],
    })),
  ];
}

function taskColumns(data) {
  const steps = Math.max(data.run.steps, 1);
  const part = PART_NAMES[data.part];
  return [
    { title: "task", value: (t) => t.name },
    data.heads.length > 1 && { title: "head", value: (t) => t.head.name },
    { title: "training labels", value: (t) => t.labels, format: count, isBad: (n) => n === 0 },
    part && data.part !== "train" && { title: `${part} labels`, value: (t) => t.scored, format: count },
    ...scoreColumns(data),
    { title: "steps present", value: (t) => t.present / steps, format: percent },
    ...["moved", "gradient", "update"].map((title) => ({
      title,
      value: (t) => t[title],
      format: magnitude,
    })),
  ].filter(Boolean);
}

/** Tasks without a value come last in either direction. */
function sortedBy(tasks, column, sign) {
  const compare = column.format ? (a, b) => a - b : new Intl.Collator("en", { numeric: true }).compare;
  return tasks
    .map((task) => [column.value(task), task])
    .sort(([a], [b]) => (a == null || b == null ? (a == null) - (b == null) : sign * compare(a, b)))
    .map(([, task]) => task);
}

/** Only one page of rows is ever in the document, so it is quick with any number of tasks. */
function showTaskTable(data, tasks, onPage) {
  const PAGE = tasks.length <= 30 ? 30 : 15;
  const columns = taskColumns(data);
  const table = byId("task-table");
  let ordered = tasks;
  let first = 0;

  function draw() {
    const query = byId("search").value.trim().toLowerCase();
    const matches = (task) => `${task.name}\n${task.head.name}`.toLowerCase().includes(query);
    const found = query ? ordered.filter(matches) : ordered;
    const page = found.slice(first, first + PAGE);
    table.tBodies[0].replaceChildren(...page.map((task) => tableRow(columns, task)));
    const range = found.length > PAGE ? `${count(first + 1)}–${count(first + page.length)} of ` : "";
    byId("shown").textContent = range + countOf(found.length, "task");
    byId("previous").disabled = first === 0;
    byId("next").disabled = first + PAGE >= found.length;
    onPage(page);
  }
  function turnTo(row) {
    first = row;
    draw();
  }
  function sort(index, descending) {
    for (const cell of headers) cell.removeAttribute("aria-sort");
    headers[index].setAttribute("aria-sort", descending ? "descending" : "ascending");
    ordered = sortedBy(tasks, columns[index], descending ? -1 : 1);
    turnTo(0);
  }

  const headers = columns.map((column, index) => {
    const cell = headCell(column, html("button", {}, column.title));
    cell.onclick = () => sort(index, cell.getAttribute("aria-sort") === "ascending");
    return cell;
  });
  table.tHead.append(html("tr", {}, headers));
  byId("search").oninput = () => turnTo(0);
  byId("previous").onclick = () => turnTo(first - PAGE);
  byId("next").onclick = () => turnTo(first + PAGE);
  byId("previous").hidden = byId("next").hidden = tasks.length <= PAGE;
  if (tasks.length <= PAGE) draw();
  else sort(columns.findIndex((column) => column.title === "training labels"), true);
}

function runningMedian(points) {
  const GROUPS = 8;
  const sorted = [...points].sort((a, b) => a[0] - b[0]);
  const median = (group, axis) => quantile(group.map((p) => p[axis]).sort((a, b) => a - b), 0.5);
  return Array.from({ length: GROUPS }, (_, g) => {
    const group = sorted.slice((g * sorted.length) / GROUPS, ((g + 1) * sorted.length) / GROUPS);
    return [median(group, 0), median(group, 1), `median ${score(median(group, 1))}`];
  });
}

function scoreAgainstLabels(data, tasks, column) {
  const MANY = 60;
  const FEWEST_SCORED = tasks.length > MANY ? 5 : 1;
  const shown = tasks.filter((t) => column.value(t) != null && t.labels > 0 && t.scored >= FEWEST_SCORED);
  const isCrowded = shown.length > MANY;
  const pointOf = (t) => [t.labels, column.value(t), `${t.name}: ${score(column.value(t))}`];
  const series = data.heads.map((head, h) => ({
    points: shown.filter((task) => task.head === head).map(pointOf),
    colour: COLOURS[h % COLOURS.length],
    dots: isCrowded ? 2.6 : 4.5,
    opacity: isCrowded ? 0.45 : 0.85,
  }));
  const keys = data.heads.length > 1 && data.heads.length <= COLOURS.length
    ? data.heads.map((head, h) => swatch(COLOURS[h], shorten(head.name, 24)))
    : [];
  const y = {};
  if (isCrowded) {
    const values = shown.map(column.value).sort((a, b) => a - b);
    y.range = extent([quantile(values, 0.01), quantile(values, 0.99), column.base ?? values[1]]);
    series.push({ points: runningMedian(shown.map(pointOf)), colour: "#1c2430" });
    const which = `${countOf(shown.length, "task")} with ${FEWEST_SCORED} or more scored labels`;
    keys.push(swatch("#1c2430", `median of ${which}`));
  }
  const guides = column.base == null ? [] : [{ y: column.base, text: "constant prediction" }];
  const x = { title: "training labels", log: true, whole: true };
  return [chart({ series, x, y, guides, width: 580, height: 240 }), legend(keys)];
}

function errorHistogram(tasks) {
  const [BINS, LARGEST] = [30, 1.5];
  const counts = Array(BINS).fill(0);
  const errors = tasks.map((task) => task.error).filter((error) => error != null);
  for (const error of errors) counts[Math.min(BINS - 1, Math.floor((error / LARGEST) * BINS))]++;
  const edge = (bin) => (bin * LARGEST) / BINS;
  const outline = counts.flatMap((n, bin) => [[edge(bin), n], [edge(bin + 1), n]]);
  const better = errors.filter((error) => error < 1).length;
  return card(
    "Tasks by relative error",
    `${count(better)} of ${countOf(errors.length, "scored task")} beat a constant prediction`,
    chart({
      series: [{ points: [[0, 0], ...outline, [LARGEST, 0]], colour: COLOURS[0] }],
      x: { title: "relative error; the last bin holds all beyond it" },
      y: { whole: true },
      guides: [{ x: 1 }],
      width: 580,
      height: 250,
    }),
  );
}

function showScoreAgainstLabels(data, tasks) {
  const columns = scoreColumns(data);
  if (columns.length === 0 || tasks.length < 2) return;
  const options = columns.map((column) => html("option", {}, column.title));
  const choice = html("select", { "aria-label": "Score" }, options);
  const picture = html("div");
  choice.onchange = () =>
    picture.replaceChildren(...scoreAgainstLabels(data, tasks, columns[choice.selectedIndex]));
  choice.onchange();
  const heading = html("h3", {}, "Score against number of labels");
  byId("by-labels").append(
    html("div", { class: "card" }, html("div", { class: "controls" }, heading, choice), picture),
    errorHistogram(tasks),
  );
}

function confusionMatrix({ classes, confusion }) {
  const [LEFT, SIDE] = [66, 150];
  const size = SIDE / classes.length;
  const font = `font-size:${Math.min(10, size)}px`;
  const cells = confusion.flatMap((row, r) => {
    const total = row.reduce((sum, n) => sum + n, 0) || 1;
    return row.map((n, c) => {
      const [x, y] = [LEFT + c * size, r * size];
      const style = `font-size:9px;fill:${n / total > 0.55 ? "white" : "#1c2430"}`;
      return svg(
        "g",
        {},
        svg("title", {}, `${classes[r]}, predicted as ${classes[c]}: ${count(n)}`),
        svg("rect", { x, y, width: size - 0.5, height: size - 0.5, fill: blues(n / total) }),
        size > 22 && label(x + size / 2, y + size / 2 + 3, `${n}`, "middle", { style }),
      );
    });
  });
  const middle = (i) => (i + 0.5) * size;
  return svg(
    "svg",
    { class: "chart", viewBox: "0 0 220 190" },
    cells,
    classes.map((name, r) => label(LEFT - 4, middle(r) + 3, shorten(name, 11), "end", { style: font })),
    classes.map((name, c) =>
      label(LEFT + middle(c), SIDE + 13, shorten(name, Math.max(2, size / 6.5)), "middle", { style: font }),
    ),
    label(LEFT + SIDE / 2, 187, "predicted"),
  );
}

function plotCards(task) {
  const { roc, calibration, confusion, points } = task.plot;
  const square = (series, xTitle, yTitle, range, log) =>
    chart({
      series: series.map((one) => ({ colour: COLOURS[0], ...one })),
      x: { title: xTitle, range, log },
      y: { title: yTitle, range, log },
      guides: [{ diagonal: range }],
      width: 220,
      height: 190,
    });
  const note = (metric) => {
    const value = task.metric(metric);
    const labels = countOf(task.scored, "label");
    return value == null ? labels : `${metricName(metric)} ${score(value)}, ${labels}`;
  };
  if (confusion) return [card(task.name, note("accuracy"), confusionMatrix(task.plot))];
  if (points) {
    const finite = points.filter((point) => !point.includes(null));
    const range = extent(finite.flat());
    const series = [{ points: finite, dots: 1.8, opacity: finite.length > 150 ? 0.3 : 0.6 }];
    return [card(task.name, note("r2"), square(series, "true", "predicted", range, range[1] > 100 * range[0]))];
  }
  const bins = calibration.map(([x, y, n]) => [x, y, countOf(n, "label"), 2 + 5 * Math.sqrt(n / task.scored)]);
  const curve = [{ points: roc.map(([x, y]) => [x, y, null, 0]) }];
  return [
    roc.length > 0 && card(task.name, note("roc_auc"), square(curve, "false positive rate", "true positive rate", [0, 1])),
    card(task.name, "calibration", square([{ points: bins, colour: COLOURS[1] }], "predicted", "observed", [0, 1])),
  ].filter(Boolean);
}

function showTasks(data, tasks) {
  const plotted = tasks.filter((task) => task.plot).length;
  byId("predictions").hidden = plotted === 0;
  byId("predictions-note").textContent =
    `On the ${PART_NAMES[data.part]} rows, for the tasks that the table above shows.` +
    (plotted < tasks.length ? ` The ${count(plotted)} with the most labels there have plots.` : "");
  showTaskTable(data, tasks, (page) =>
    byId("plots").replaceChildren(...page.filter((task) => task.plot).flatMap(plotCards)),
  );
  showScoreAgainstLabels(data, tasks);
}
