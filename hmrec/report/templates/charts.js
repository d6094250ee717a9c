// Each draw function takes an element, its values and the selected view, and renders a Plotly figure.

const ACCENT = "#1f6f78";
const PALETTE = [
  ACCENT, "#e08a2b", "#8c63b8", "#d1495b", "#5b9e4d", "#3f7fd0",
  "#d77fb4", "#8a5a3c", "#c4b52f", "#4cc0c4", "#27335c", "#f2a98b",
];

// Isolates right-to-left text, which would otherwise reorder the words around it.
const isolateRtl = (text) => (/[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/.test(text) ? `\u2068${text}\u2069` : text);

// Truncates and escapes the user's text, because Plotly parses some HTML tags in every label.
function formatLabel(value) {
  const letters = [...String(value)];
  const text = letters.length > 90 ? `${letters.slice(0, 60).join("")}…${letters.slice(-29).join("")}` : letters.join("");
  return isolateRtl(text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;"));
}

const formatCount = (number) => number.toLocaleString("en");

async function decompress({ textContent }) {
  const bytes = Uint8Array.from(atob(textContent), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
}

function createAxis(options) {
  return { fixedrange: true, automargin: true, zeroline: false, gridcolor: "#eceeee", ...options };
}

// Counts must not get fractional ticks.
const getIntegerTicks = (counts) => (Math.max(...counts) < 10 ? { dtick: 1 } : {});

function plot(element, traces, layout, config = {}) {
  const defaults = {
    height: 260,
    margin: { l: 0, r: 4, t: 8, b: 0 },
    font: { family: getComputedStyle(document.body).fontFamily, size: 12, color: "#5d676c" },
    hoverlabel: { bgcolor: "#fff", bordercolor: "#cfd4d6", font: { color: "#1c2427" }, align: "left" },
    showlegend: false,
  };
  element.style.height = `${layout.height ?? defaults.height}px`;
  return Plotly.react(element, traces, { ...defaults, ...layout }, { responsive: true, displayModeBar: false, ...config });
}

function drawScores(element, { labels, series, unit }) {
  const keys = element.parentElement.querySelectorAll("[data-series]");
  const traces = series.map(({ name, map, margin, buyers }, seriesIndex) => ({
    type: "bar",
    x: labels,
    y: map,
    marker: { color: getComputedStyle(keys[seriesIndex]).getPropertyValue("--colour") },
    error_y: {
      array: margin.map((halfWidth) => halfWidth ?? NaN),
      arrayminus: margin.map((halfWidth, index) => Math.min(halfWidth ?? NaN, map[index])),
      color: "#39444a", thickness: 1, width: 2,
    },
    hoverinfo: "text",
    hovertext: map.map((score, index) =>
      `<b>${formatLabel(name)}</b><br>score ${score?.toFixed(4)}` +
      (margin[index] === null ? "" : ` ± ${margin[index].toFixed(4)}`) +
      `<br>${formatCount(buyers[index] ?? 0)} ${unit}${buyers[index] === 1 ? "" : "s"}`),
  }));
  return plot(element, traces, {
    height: 170,
    bargap: labels.length === 1 ? 0.55 : 0.25,
    xaxis: createAxis({ type: "category", showgrid: false }),
    yaxis: createAxis({ rangemode: "nonnegative" }),
  });
}

function drawTimeSeries(element, values, unit) {
  const getColumn = (column) => values[column].filter((_, index) => values.unit[index] === unit);
  const dateFormat = { day: "%{x|%a %Y-%m-%d}", week: "week from %{x|%Y-%m-%d}", month: "%{x|%B %Y}" }[unit];
  const trace = {
    type: "bar",
    x: getColumn("first_day"),
    y: getColumn("purchases"),
    marker: { color: getColumn("is_whole").map((isWhole) => (isWhole ? ACCENT : "#a9cacd")) },
    hovertemplate: `${dateFormat}<br><b>%{y:,}</b> purchases<extra></extra>`,
  };
  // By default Plotly puts ticks at hours, or for one bar at fractions of a second.
  const tickStep = Math.ceil((trace.x.length * 90) / element.clientWidth);
  const ticks = { tickvals: trace.x.filter((_, index) => index % tickStep === 0), tickformat: unit === "month" ? "%b %Y" : "%Y-%m-%d" };
  return plot(element, [trace], {
    bargap: trace.x.length > 150 ? 0 : trace.x.length > 1 ? 0.15 : 0.8,
    hovermode: "x",
    xaxis: createAxis({ type: "date", ...(trace.x.length <= 40 ? ticks : {}) }),
    yaxis: createAxis(getIntegerTicks(trace.y)),
  });
}

function drawHistogram(element, { per, bins }, scale) {
  const scaleBins = bins.filter((bin) => bin.scale === scale);
  const ranges = scaleBins.map(({ low, high }) => (low === high ? formatCount(low) : `${formatCount(low)}–${formatCount(high)}`));
  const isLog = scale === "log";
  const trace = {
    type: "bar",
    x: scaleBins.map(({ low, high }) => (isLog ? Math.log2(low) + 0.5 : (low + high) / 2)),
    width: scaleBins.map(({ low, high }) => 0.9 * (isLog ? 1 : high - low + 1)),
    y: scaleBins.map((bin) => bin.members),
    customdata: ranges,
    marker: { color: ACCENT },
    hovertemplate: `<b>%{y:,}</b> ${per}s<br>with %{customdata} purchases<extra></extra>`,
  };
  const exponents = Array.from({ length: Math.log2(scaleBins.at(-1).high + 1) + 1 }, (_, index) => index);
  const tickExponents = exponents.filter((exponent) => exponent % Math.ceil((exponents.length * 42) / element.clientWidth) === 0);
  const ticks = isLog
    ? { tickvals: tickExponents, ticktext: tickExponents.map((exponent) => formatCount(2 ** exponent)), range: [0, exponents.at(-1)] }
    : { rangemode: "tozero", ...getIntegerTicks(trace.x) };
  const yScale = isLog ? { type: "log", dtick: 1, range: [-0.3, Math.log10(Math.max(...trace.y)) + 0.2] } : getIntegerTicks(trace.y);
  return plot(element, [trace], {
    height: 230,
    hovermode: "x",
    xaxis: createAxis({ title: { text: "purchases", standoff: 6 }, ...ticks }),
    yaxis: createAxis({ title: { text: `${per}s`, standoff: 6 }, ...yScale }),
  });
}
