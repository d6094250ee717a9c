// Initializes the tabs and the model graph, loads Plotly, draws the charts, and resizes them for printing.

const CHART_FUNCTIONS = { drawScores, drawTimeSeries, drawHistogram, drawArticleMap };

function bindToggleGroup(buttons, onSelect) {
  for (const button of buttons) {
    button.onclick = () => {
      for (const other of buttons) other.ariaPressed = other === button;
      onSelect(button);
    };
  }
}

for (const panel of document.querySelectorAll(".panel")) {
  bindToggleGroup(panel.querySelectorAll("[data-tab]"), ({ dataset: { tab } }) => {
    for (const content of panel.querySelectorAll("[data-case]")) content.hidden = content.dataset.case !== tab;
  });
}

const graphs = document.querySelectorAll(".graph");
graphs.forEach(initGraph);

// In a notebook, the frame takes the height of its page.
if (window.frameElement) {
  new ResizeObserver(() => (frameElement.style.height = `${document.documentElement.offsetHeight}px`)).observe(document.body);
}

const plotlySource = document.querySelector("#plotly");
if (plotlySource) document.head.append(Object.assign(document.createElement("script"), { textContent: await decompress(plotlySource) }));

const charts = document.querySelectorAll("[data-chart]");
for (const element of charts) {
  const values = JSON.parse(element.textContent);
  const viewButtons = [...element.parentElement.querySelectorAll("[data-view]")];
  const drawChart = (button) => CHART_FUNCTIONS[`draw${element.dataset.chart}`](element, values, button?.dataset.view);
  bindToggleGroup(viewButtons, drawChart);
  drawChart(viewButtons.find((button) => button.ariaPressed === "true"));
  // Plotly would handle a swipe as a drag. Now it scrolls the page, and a tap still arrives as a mouse event.
  element.addEventListener("touchstart", (event) => event.stopPropagation(), { capture: true, passive: true });
}

// Charts and edges do not follow the paper's width by themselves, and a closed <details> is not printed.
function setPrintLayout(isPrinting) {
  document.body.classList.toggle("paper", isPrinting);
  for (const details of document.querySelectorAll("details")) details.open ||= isPrinting;
  for (const element of charts) Plotly.relayout(element, { width: isPrinting ? element.clientWidth : null, autosize: !isPrinting });
  graphs.forEach(drawEdges);
}
onbeforeprint = () => setPrintLayout(true);
onafterprint = () => setPrintLayout(false);
document.body.dataset.drawn = "";
