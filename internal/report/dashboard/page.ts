// The pages come whole from the server. This draws their charts, from figures alone, and does what the Control UI's
// sandbox keeps a page from doing by itself.
import uPlot from "uplot";

/** A figure under both engines; see chart.go. */
interface Point {
  label: string;
  ours: number;
  builtin: number;
  rebuild?: string;
}

interface Chart {
  bars: boolean;
  dollars: boolean;
  points: Point[];
  rest: Point;
}

const HEIGHT = 190;
const root = document.documentElement;
const tokens = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const cents = new Intl.NumberFormat("en", { style: "currency", currency: "USD" });
/** An axis may need fractions of a cent. */
const money = new Intl.NumberFormat("en", {
  style: "currency",
  currency: "USD",
  maximumFractionDigits: 4,
  trailingZeroDisplay: "stripIfInteger",
});

/** Gives a colour of the style sheet as a canvas can use it. */
function colour(name: string): () => string {
  const probe = root.appendChild(document.createElement("i"));
  probe.style.color = `var(--${name})`;
  return () => getComputedStyle(probe).color;
}

function draw(place: HTMLElement, { bars, dollars, points, rest }: Chart): uPlot {
  const at = (i: number | null): Point => points[i ?? -1] ?? rest;
  const engine = (label: string, key: "ours" | "builtin", align: 1 | -1): uPlot.Series => ({
    label,
    stroke: colour(key),
    width: bars ? 0 : 2,
    ...(bars && { fill: colour(key), paths: uPlot.paths.bars?.({ size: [0.38, 28], align }) }),
    points: { show: !bars && points.length === 1 },
    value: (_, __, ___, i) => (dollars ? cents : tokens).format(at(i)[key]),
  });
  const series = [engine("built-in", "builtin", -1), engine("compressor", "ours", 1)];
  const values: (number | null)[][] = [points.map((p) => p.builtin), points.map((p) => p.ours)];
  if (rest.rebuild) {
    values.push(points.map((p) => (p.rebuild ? p.ours : null)));
    series.push({
      label: "rebuild",
      stroke: colour("warning"),
      paths: () => null,
      points: { show: true, size: 7, fill: colour("warning") },
      value: (_, __, ___, i) => at(i).rebuild ?? "no",
    });
  }
  const axis: uPlot.Axis = { stroke: colour("muted"), font: "11px system-ui", ticks: { show: false } };
  const margin = bars || points.length === 1 ? 0.5 : 0;
  const options: uPlot.Options = {
    width: place.clientWidth,
    height: HEIGHT,
    padding: [8, bars ? 12 : 36, 0, 0],
    cursor: { y: false, drag: { x: false }, points: { show: !bars } },
    select: { show: false, left: 0, top: 0, width: 0, height: 0 },
    legend: { markers: { width: 0 } },
    scales: {
      x: { time: false, range: [-margin, points.length - 1 + margin] },
      y: { range: (_, __, max) => [0, max * 1.05 || 1] },
    },
    axes: [
      {
        ...axis,
        size: 26,
        space: bars ? 50 : 110,
        grid: { show: false },
        values: (_, ticks) => ticks.map((i) => points[i]?.label ?? ""),
      },
      {
        ...axis,
        size: 52,
        grid: { stroke: colour("line"), width: 1 },
        values: (_, ticks) => ticks.map((dollars ? money : tokens).format),
      },
    ],
    series: [{ label: " ", value: (_, __, ___, i) => `${at(i).label}:` }, ...series],
  };
  const chart = new uPlot(options, [points.map((_, i) => i), ...values], place);
  new ResizeObserver(() => chart.setSize({ width: place.clientWidth, height: HEIGHT })).observe(place);
  return chart;
}

const charts = [...document.querySelectorAll<HTMLElement>("[data-chart]")].map((place) =>
  draw(place, JSON.parse(place.dataset.chart ?? "")),
);

function repaint(): void {
  for (const chart of charts) chart.redraw(false, true);
}

// The Control UI says which theme it has, whatever the system's is.
addEventListener("message", ({ source, data }) => {
  if (source !== parent || data?.type !== "openclaw:widget-theme") return;
  root.style.colorScheme = data.mode === "light" ? "light" : "dark";
  repaint();
});
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", repaint);

// The sandbox submits no form, but Enter still clicks its button.
const form = document.querySelector("form");
form?.querySelector("button")?.addEventListener("click", (event) => {
  event.preventDefault();
  const fields = [...form.querySelectorAll("input")].map(({ name, value }) => [name, value]);
  if (form.reportValidity()) location.assign(`${form.action}?${new URLSearchParams(fields)}`);
});
