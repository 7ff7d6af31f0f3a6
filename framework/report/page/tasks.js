// The task table.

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
    part &&
      data.part !== "train" && { title: `${part} labels`, value: (t) => t.scored, format: count },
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
  const compare = column.format
    ? (a, b) => a - b
    : new Intl.Collator("en", { numeric: true }).compare;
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
    const range =
      found.length > PAGE ? `${count(first + 1)}–${count(first + page.length)} of ` : "";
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
  else
    sort(
      columns.findIndex((column) => column.title === "training labels"),
      true,
    );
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
