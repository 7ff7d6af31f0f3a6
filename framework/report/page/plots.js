// Plots of the tasks' scores and predictions.

function runningMedian(points) {
  const GROUPS = 8;
  const sorted = [...points].sort((a, b) => a[0] - b[0]);
  const median = (group, axis) =>
    quantile(
      group.map((p) => p[axis]).sort((a, b) => a - b),
      0.5,
    );
  return Array.from({ length: GROUPS }, (_, g) => {
    const group = sorted.slice((g * sorted.length) / GROUPS, ((g + 1) * sorted.length) / GROUPS);
    return [median(group, 0), median(group, 1), `median ${score(median(group, 1))}`];
  });
}

function scoreAgainstLabels(data, tasks, column) {
  const MANY = 60;
  const FEWEST_SCORED = tasks.length > MANY ? 5 : 1;
  const shown = tasks.filter(
    (t) => column.value(t) != null && t.labels > 0 && t.scored >= FEWEST_SCORED,
  );
  const isCrowded = shown.length > MANY;
  const pointOf = (t) => [t.labels, column.value(t), `${t.name}: ${score(column.value(t))}`];
  const series = data.heads.map((head, h) => ({
    points: shown.filter((task) => task.head === head).map(pointOf),
    colour: COLOURS[h % COLOURS.length],
    dots: isCrowded ? 2.6 : 4.5,
    opacity: isCrowded ? 0.45 : 0.85,
  }));
  const keys =
    data.heads.length > 1 && data.heads.length <= COLOURS.length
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

function errorBars(data, tasks) {
  const [LEFT, WIDTH, HEIGHT] = [150, 380, 240];
  const scored = [...tasks].sort((a, b) => a.error - b.error);
  const step = Math.min(30, HEIGHT / scored.length);
  const largest = Math.min(2, Math.max(1, ...scored.map((task) => task.error)));
  const at = (error) => LEFT + (WIDTH * Math.min(error, largest)) / largest;
  const bars = scored.flatMap((task, i) => {
    const fill = COLOURS[data.heads.indexOf(task.head) % COLOURS.length];
    const y = (i + 0.5) * step;
    const [width, height] = [at(task.error) - LEFT, 0.6 * step];
    return [
      label(LEFT - 6, y + 4, shorten(task.name, 22), "end"),
      svg("rect", { x: LEFT, y: y - height / 2, width, height, fill, opacity: 0.85 }),
      label(LEFT + WIDTH + 8, y + 4, score(task.error), "start"),
    ];
  });
  const bottom = step * scored.length;
  return svg(
    "svg",
    { class: "chart", viewBox: `0 0 580 ${HEIGHT + 16}` },
    bars,
    svg("line", { class: "guide", x1: at(1), x2: at(1), y1: 0, y2: bottom }),
    label(at(1), bottom + 12, "constant prediction", "end"),
  );
}

function errorHistogram(tasks) {
  const [BINS, LARGEST] = [30, 1.5];
  const counts = Array(BINS).fill(0);
  for (const { error } of tasks) counts[Math.min(BINS - 1, Math.floor((error / LARGEST) * BINS))]++;
  const edge = (bin) => (bin * LARGEST) / BINS;
  const outline = counts.flatMap((n, bin) => [
    [edge(bin), n],
    [edge(bin + 1), n],
  ]);
  return chart({
    series: [{ points: [[0, 0], ...outline, [LARGEST, 0]], colour: COLOURS[0], area: true }],
    x: { title: "relative error; the last bin holds all beyond it" },
    y: { whole: true },
    guides: [{ x: 1 }],
    width: 580,
    height: 250,
  });
}

function errorCard(data, tasks) {
  const MOST_BARS = 18;
  const scored = tasks.filter((task) => task.error != null);
  const better = scored.filter((task) => task.error < 1).length;
  return card(
    "Tasks by relative error",
    `${count(better)} of ${countOf(scored.length, "scored task")} beat a constant prediction`,
    scored.length <= MOST_BARS ? errorBars(data, scored) : errorHistogram(scored),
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
    errorCard(data, tasks),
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
    classes.map((name, r) =>
      label(LEFT - 4, middle(r) + 3, shorten(name, 11), "end", { style: font }),
    ),
    classes.map((name, c) =>
      label(LEFT + middle(c), SIDE + 13, shorten(name, Math.max(2, size / 6.5)), "middle", {
        style: font,
      }),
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
    return [
      card(
        task.name,
        note("r2"),
        square(series, "true", "predicted", range, range[1] > 100 * range[0]),
      ),
    ];
  }
  const bins = calibration.map(([x, y, n]) => [
    x,
    y,
    countOf(n, "label"),
    2 + 5 * Math.sqrt(n / task.scored),
  ]);
  const curve = [{ points: roc.map(([x, y]) => [x, y, null, 0]) }];
  return [
    roc.length > 0 &&
      card(
        task.name,
        note("roc_auc"),
        square(curve, "false positive rate", "true positive rate", [0, 1]),
      ),
    card(
      task.name,
      "calibration",
      square([{ points: bins, colour: COLOURS[1] }], "predicted", "observed", [0, 1]),
    ),
  ].filter(Boolean);
}
