// Draws each [data-chart], whose JSON is described in webapp/web/charts.py.
"use strict";

const plots = new Map();

// A canvas cannot read a CSS variable, so the page works the colour out.
function colour(tone, opacity = 1) {
  const probe = document.body.appendChild(document.createElement("span"));
  probe.style.color = `var(--${tone})`;
  const [red, green, blue] = getComputedStyle(probe).color.match(/[\d.]+/g);
  probe.remove();
  return `rgba(${red}, ${green}, ${blue}, ${opacity})`;
}

function seriesOptions({ tone, style, values }) {
  const stroke = colour(tone);
  if (style === "bars") {
    return { stroke, fill: stroke, width: 0, paths: uPlot.paths.bars({ size: [0.82, 48], radius: 0.1 }), points: { show: false } };
  }
  return {
    stroke,
    width: 1.75,
    dash: style === "dashed" ? [6, 5] : undefined,
    fill: style === "area" ? colour(tone, 0.12) : undefined,
    points: { show: values.length < 12, size: 5, fill: stroke },
  };
}

function drawRules(plot, spec) {
  const { ctx, bbox } = plot;
  const unit = devicePixelRatio;
  const [right, bottom] = [bbox.left + bbox.width, bbox.top + bbox.height];
  const rule = (tone, from, to) => {
    ctx.strokeStyle = ctx.fillStyle = colour(tone);
    ctx.beginPath();
    ctx.moveTo(...from);
    ctx.lineTo(...to);
    ctx.stroke();
  };
  ctx.save();
  ctx.setLineDash([3 * unit, 3 * unit]);
  ctx.lineWidth = unit;
  ctx.font = `${11 * unit}px ${getComputedStyle(document.body).fontFamily}`;
  ctx.textBaseline = "bottom";
  ctx.textAlign = "right";
  for (const { label, at, tone } of spec.levels) {
    const y = plot.valToPos(at, "y", true);
    rule(tone, [bbox.left, y], [right, y]);
    ctx.fillText(label, right - 2 * unit, y - 2 * unit);
  }
  for (const { label, at, tone } of spec.moments) {
    const x = plot.valToPos(at, "x", true);
    if (x < bbox.left - 1 || x > right + 1) continue;
    rule(tone, [x, bbox.top], [x, bottom]);
    ctx.textAlign = x > right - 50 * unit ? "right" : x < bbox.left + 30 * unit ? "left" : "center";
    ctx.fillText(label, x, bbox.top - 2 * unit);
  }
  ctx.restore();
}

function tipLines(plot, spec, index) {
  const figure = (series) => series.values[index].toLocaleString("en", { maximumFractionDigits: spec.decimals });
  const present = spec.series.filter((series) => series.values[index] !== null);
  if (!present.some((series) => series.notes.length)) {
    return [spec.x_names[index], ...present.map((series) => `${series.label}: ${figure(series)}`)];
  }
  const distance = (series) => Math.abs(plot.valToPos(series.values[index], "y") - plot.cursor.top);
  const nearest = present.reduce((best, series) => (distance(series) < distance(best) ? series : best));
  return [`${spec.x_names[index]}: ${figure(nearest)}`, ...nearest.notes];
}

function showTip(plot, spec, tip) {
  const { idx, left, top } = plot.cursor;
  tip.hidden = idx === null || idx === undefined;
  if (tip.hidden) return;
  const paragraph = (line) => Object.assign(document.createElement("p"), { textContent: line, dir: "auto" });
  tip.replaceChildren(...tipLines(plot, spec, idx).map(paragraph));
  const fitsRight = left + 14 + tip.offsetWidth < plot.over.clientWidth;
  tip.style.left = `${Math.max(fitsRight ? left + 14 : left - 14 - tip.offsetWidth, 0)}px`;
  tip.style.top = `${top + 14}px`;
}

function xRange({ x, x_kind, series }) {
  const span = x.at(-1) - x[0];
  const hasBars = series.some(({ style }) => style === "bars");
  const margin = span === 0 ? (x_kind === "number" ? 1 : 43200) : hasBars ? span / (x.length - 1) / 2 : 0;
  return [x[0] - margin, x.at(-1) + margin];
}

function dateTicks(plot, ticks, axis, space, step) {
  const day = { day: "numeric", month: "short" };
  const format = step < 60 ? { timeStyle: "medium" } : step < 86400 ? { timeStyle: "short" } : step < 86400 * 28 ? day : { month: "short", year: "numeric" };
  return ticks.map((tick) => new Date(tick * 1000).toLocaleString("en-GB", format));
}

function draw(element) {
  plots.get(element)?.destroy();
  const spec = JSON.parse(element.dataset.chart);
  const tip = Object.assign(document.createElement("div"), { className: "tip", hidden: true });
  const isDated = spec.x_kind !== "number";
  const axis = { stroke: colour("muted"), font: `11px ${getComputedStyle(element).fontFamily}`, ticks: { show: false } };
  const wholeSteps = [...Array(8).keys()].flatMap((power) => [1, 2, 5].map((step) => step * 10 ** power));
  const highest = (most) => Math.max(most ?? 0, ...spec.levels.map(({ at }) => at)) * 1.08 || 1;
  const plot = new uPlot({
    width: element.clientWidth,
    height: element.clientHeight,
    padding: [16, 14, 0, 0],
    legend: { show: false },
    cursor: { y: false, drag: { x: false, y: false }, points: { show: false } },
    scales: { x: { time: isDated, range: xRange(spec) }, y: { range: (_plot, _least, most) => [0, highest(most)] } },
    axes: [
      { ...axis, size: 24, space: 72, grid: { show: false }, ...(isDated && { values: dateTicks }) },
      {
        ...axis,
        space: 26,
        size: (_plot, labels) => 12 + 7 * Math.max(...(labels ?? [""]).map((label) => label.length)),
        grid: { stroke: colour("line"), width: 1 },
        ...(spec.decimals === 0 && { incrs: wholeSteps }),
      },
    ],
    series: [{}, ...spec.series.map(seriesOptions)],
    hooks: { draw: [(drawn) => drawRules(drawn, spec)], setCursor: [(drawn) => showTip(drawn, spec, tip)] },
  }, [spec.x, ...spec.series.map(({ values }) => values)], element);
  plot.over.append(tip);
  plots.set(element, plot);
}

const sizes = new ResizeObserver((entries) => {
  for (const { target } of entries) if (target.isConnected && target.clientWidth) draw(target);
});

function followPage() {
  for (const [element, plot] of plots) {
    if (element.isConnected) continue;
    plot.destroy();
    plots.delete(element);
    sizes.unobserve(element);
  }
  for (const element of document.querySelectorAll("[data-chart]")) if (!plots.has(element)) sizes.observe(element);
  for (const dot of document.querySelectorAll("[data-tone]")) dot.style.color = `var(--${dot.dataset.tone})`;
}

document.addEventListener("htmx:afterSettle", followPage);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => [...plots.keys()].forEach(draw));
followPage();
