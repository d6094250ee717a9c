// The article map, with its colour selector, its search field and its legend.

// The legend entries after the palette's. They must match article_map.py.
const [OVERFLOW_ENTRY, MISSING_ENTRY] = [PALETTE.length, PALETTE.length + 1];
const [GREY, INK] = ["#a9b1b5", "#1c2427"];
const [MAX_NAMED_MATCHES, MAX_UNSAMPLED_MARKERS] = [5, 500];
const LETTER_FOLDS = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ı: "i", ς: "σ" }; // NFKD keeps these

// Removes case, accents and punctuation, and collapses whitespace.
function normalizeText(text) {
  const letters = text.normalize("NFKD").toLowerCase().replace(/[\p{M}\p{P}\p{Cf}]/gu, "");
  return letters.replace(/[ßæœøłđıς]/g, (letter) => LETTER_FOLDS[letter]).replace(/\s+/g, " ").trim();
}

// Returns a pattern per word. Each matches its word anywhere, or across spaces from the start of a word.
function parseQuery(query) {
  return normalizeText(query).split(" ").filter(Boolean).map((word) => {
    const letters = [...word].map((letter) => letter.replace(/[$^+|]/, "\\$&")); // the other operators are punctuation
    return new RegExp(`${letters.join("")}|(^| )${letters.join(" ?")}`);
  });
}

// `point` is the index of the article's point: for one outside the sample the most similar, or -1 without a vector.
function createArticles({ ids, names, entries, nearest }) {
  return ids.map((id, index) => ({
    id,
    name: names[index] ?? id,
    point: nearest ? nearest[index] : index,
    searchText: normalizeText(`${names[index] ?? ""} ${id}`),
    getEntry: (colouringIndex) => entries[colouringIndex].charCodeAt(index) - "a".charCodeAt(0),
  }));
}

function formatStatus(sampled, placed, unplaced, entryLabel) {
  const matches = [...sampled, ...placed, ...unplaced];
  const names = matches.slice(0, MAX_NAMED_MATCHES).map(({ id, name }) => isolateRtl(name) + (name === id ? "" : ` (${isolateRtl(id)})`));
  const rest = matches.length > MAX_NAMED_MATCHES ? ` and ${formatCount(matches.length - MAX_NAMED_MATCHES)} more` : "";
  const scope = entryLabel ? ` in ${isolateRtl(entryLabel)}` : "";
  const limit = placed.length > MAX_UNSAMPLED_MARKERS ? `${MAX_UNSAMPLED_MARKERS} of them ` : "";
  return [
    `${formatCount(matches.length)} found${scope}${matches.length ? ": " : ""}${names.join(", ")}${rest}.`,
    placed.length && `${formatCount(placed.length)} outside the sample, ${limit}shown as ◇ at the most similar point.`,
    unplaced.length && `${formatCount(unplaced.length)} not on the map, because they have no vector.`,
  ].filter(Boolean).join(" ");
}

function drawArticleMap(element, sample) {
  const { x, y, colourings } = sample;
  const panel = element.parentElement;
  const selectors = ["select", "input", ".legend", ".status", ".unsampled"];
  const [select, search, legend, status, unsampledSource] = selectors.map((selector) => panel.querySelector(selector));
  const sampled = createArticles(sample);
  let unsampled = [];
  let selectedEntry = null;

  const getColouring = () => colourings[select.selectedIndex];
  const getEntry = (article) => article.getEntry(select.selectedIndex);

  function getColours(articles) {
    const { numbers, isLogarithmic } = getColouring();
    if (!numbers) return { color: articles.map((article) => PALETTE[getEntry(article)] ?? GREY) };
    const scale = isLogarithmic ? Math.log10 : Number;
    const scaled = numbers.filter((number) => number !== null).map(scale);
    const powers = [0, 1, 2, 3, 4, 5, 6, 7];
    return {
      color: articles.map(({ point }) => scale(numbers[point])),
      cmin: Math.min(...scaled),
      cmax: Math.max(...scaled),
      colorscale: "Viridis",
      reversescale: true,
      colorbar: {
        thickness: 8, len: 0.6, outlinewidth: 0,
        ...(isLogarithmic ? { tickvals: powers, ticktext: powers.map((power) => formatCount(10 ** power)) } : {}),
      },
    };
  }

  function formatValue({ point }) {
    const { name, labels, labelIndices, numbers } = getColouring();
    return `${formatLabel(name)}: ${formatLabel((numbers ? numbers[point] : labels[labelIndices[point]]) ?? "no value")}`;
  }

  // A trace without `formatNote` has no hover label.
  function createTrace(name, articles, marker, formatNote) {
    const size = Math.min(10, Math.max(4, element.clientWidth / Math.sqrt(sampled.length) / 3));
    return {
      type: "scatter",
      mode: "markers",
      name,
      x: articles.map(({ point }) => x[point]),
      y: articles.map(({ point }) => y[point]),
      customdata: articles.map(({ id }) => id),
      marker: { size, opacity: 0.85, line: { width: 0 }, ...marker },
      hoverinfo: formatNote ? "text" : "skip",
      hovertext: formatNote && articles.map((article) => `<b>${formatLabel(article.name)}</b><br>${formatLabel(article.id)}<br>${formatNote(article)}`),
    };
  }

  function redraw() {
    const patterns = parseQuery(search.value);
    const isSearching = patterns.length > 0;
    const isMatch = (article) =>
      (selectedEntry === null || getEntry(article) === selectedEntry) && patterns.every((pattern) => pattern.test(article.searchText));
    const matches = sampled.filter(isMatch);
    const unsampledMatches = isSearching ? unsampled.filter(isMatch) : [];
    const placed = unsampledMatches.filter(({ point }) => point >= 0);
    const unplaced = unsampledMatches.filter(({ point }) => point < 0);
    const entryLabel = legend.querySelector("[aria-pressed=true]")?.textContent;
    status.textContent = isSearching ? formatStatus(matches, placed, unplaced, entryLabel) : "";

    const withValue = matches.filter((article) => getEntry(article) !== MISSING_ENTRY);
    const withoutValue = matches.filter((article) => getEntry(article) === MISSING_ENTRY);
    const emphasis = isSearching ? { size: 13, opacity: 1, line: { width: 1.2, color: INK } } : {};
    const outline = { line: { width: 1.2 } };
    const traces = [
      createTrace("dimmed", sampled.filter((article) => !isMatch(article)), { color: "#e9ebec" }),
      createTrace("unsampled", placed.slice(0, MAX_UNSAMPLED_MARKERS), { symbol: "diamond-open", color: INK, size: 11, ...outline }, () => "outside the sample"),
      createTrace("missing", withoutValue, { symbol: "circle-open", color: isSearching ? INK : GREY, ...outline, ...emphasis }, formatValue),
      createTrace("coloured", withValue, { ...getColours(withValue), ...emphasis }, formatValue),
    ];
    const layout = {
      height: Math.min(580, element.clientWidth * 1.15),
      xaxis: { visible: false },
      yaxis: { visible: false },
      uirevision: isSearching ? `${selectedEntry} ${search.value}` : "all", // a new search zooms out to all its matches
    };
    return plot(element, traces, layout, {
      displayModeBar: true,
      displaylogo: false,
      showTips: false,
      modeBarButtons: [["zoom2d", "pan2d", "zoomIn2d", "zoomOut2d", "autoScale2d"]],
    });
  }

  function createLegendButton(label, entry) {
    const className = { [OVERFLOW_ENTRY]: "key overflow", [MISSING_ENTRY]: "key missing" }[entry] ?? "key";
    const button = Object.assign(document.createElement("button"), { textContent: label, className, dir: "auto", ariaPressed: false });
    button.style.setProperty("--colour", PALETTE[entry] ?? GREY);
    button.onclick = () => {
      selectedEntry = entry === selectedEntry ? null : entry;
      for (const other of legend.children) other.ariaPressed = other === button && selectedEntry !== null;
      redraw();
    };
    return button;
  }

  function resetLegend() {
    selectedEntry = null;
    const { labels = [] } = getColouring();
    legend.replaceChildren(...labels.slice(0, PALETTE.length).map(createLegendButton));
    if (labels.length > PALETTE.length) legend.append(createLegendButton("(all remaining values)", OVERFLOW_ENTRY));
    if (sampled.some((article) => getEntry(article) === MISSING_ENTRY)) legend.append(createLegendButton("(no value)", MISSING_ENTRY));
    return redraw();
  }

  let unsampledPromise;
  select.onchange = resetLegend;
  search.oninput = async () => {
    unsampledPromise ??= decompress(unsampledSource).then(JSON.parse).then(createArticles);
    unsampled = await unsampledPromise;
    await redraw();
    panel.scrollIntoView({ block: "nearest" });
  };
  return resetLegend();
}
