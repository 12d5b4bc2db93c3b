// The pages come whole from the server. This draws their charts, from figures alone, and does what the Control UI's
// sandbox keeps a page from doing by itself.
import uPlot from "uplot";

interface Estimate {
  tokens: number;
  cost: number;
}

/** One request under both engines. */
interface Entry {
  time: number;
  estimate: Estimate;
  builtinEstimate: Estimate;
  rebuild?: string;
}

const HEIGHT = 190;
const root = document.documentElement;
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/** Gives a colour of the style sheet as a canvas can use it. */
function colour(name: string): () => string {
  const probe = root.appendChild(document.createElement("i"));
  probe.style.color = `var(--${name})`;
  return () => getComputedStyle(probe).color;
}

/** Draws one measure by request, as pauses would crowd a scale of time into a few spikes. Costs add up. */
function draw(place: HTMLElement, entries: Entry[], measure: keyof Estimate, timeZone?: string): uPlot {
  const values = (engine: "estimate" | "builtinEstimate"): number[] => {
    let sum = 0;
    return entries.map((entry) => {
      sum = (measure === "cost" ? sum : 0) + entry[engine][measure];
      return sum;
    });
  };
  const ours = values("estimate");
  const rebuilds = entries.map(({ rebuild }, i) => (rebuild ? (ours[i] ?? null) : null));
  const clock = new Intl.DateTimeFormat("en-GB", {
    month: "short",
    day: "numeric",
    hour: "numeric",
    minute: "numeric",
    timeZone,
  });
  const line = (label: string, shade: string, last?: number): uPlot.Series => ({
    label,
    stroke: colour(shade),
    width: 2,
    points: { show: entries.length === 1 },
    value: (_, value) => compact.format(value ?? last ?? 0),
  });
  const axis: uPlot.Axis = { stroke: colour("muted"), font: "11px system-ui", ticks: { show: false } };
  const theirs = values("builtinEstimate");
  const options: uPlot.Options = {
    width: place.clientWidth,
    height: HEIGHT,
    padding: [8, 12, 0, 0],
    cursor: { y: false, drag: { x: false } },
    select: { show: false, left: 0, top: 0, width: 0, height: 0 },
    legend: { markers: { width: 0 } },
    scales: { x: { time: false }, y: { range: (_, __, max) => [0, Math.max(max * 1.05, 1)] } },
    axes: [
      {
        ...axis,
        size: 26,
        space: 110,
        grid: { show: false },
        values: (_, ticks) => ticks.map((i) => (entries[i] ? clock.format(entries[i].time) : "")),
      },
      {
        ...axis,
        size: 44,
        grid: { stroke: colour("line"), width: 1 },
        values: (_, ticks) => ticks.map(compact.format),
      },
    ],
    series: [
      {},
      line("built-in", "theirs", theirs.at(-1)),
      line("compressor", "ours", ours.at(-1)),
      {
        label: "rebuild",
        stroke: colour("warning"),
        paths: () => null,
        points: { show: true, size: 7, fill: colour("warning") },
        value: (_, __, ___, i) => (i === null ? `×${rebuilds.filter(Boolean).length}` : (entries[i]?.rebuild ?? "no")),
      },
    ],
  };
  const chart = new uPlot(options, [entries.map((_, i) => i), theirs, ours, rebuilds], place);
  new ResizeObserver(() => chart.setSize({ width: place.clientWidth, height: HEIGHT })).observe(place);
  return chart;
}

const { series = "[]", zone } = document.querySelector<HTMLElement>("[data-series]")?.dataset ?? {};
const entries: Entry[] = JSON.parse(series);
const charts = [...document.querySelectorAll<HTMLElement>("[data-chart]")].map((place) =>
  draw(place, entries, place.dataset.chart as keyof Estimate, zone),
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
