// The model graph. CSS lays out its nodes; this file draws the edges and selects a step.

// Returns an SVG path between the facing sides of two boxes, or a loop on the right within one column.
function getEdgePath(parent, child) {
  const [startSign, endSign] = [parent.left > child.left ? -1 : 1, parent.left < child.left ? -1 : 1];
  const [startX, endX] = [startSign > 0 ? parent.right : parent.left, endSign > 0 ? child.right : child.left];
  const bend = Math.max(Math.abs(endX - startX) / 2, 16);
  const controlPoints = `${startX + startSign * bend} ${parent.y} ${endX + endSign * bend} ${child.y}`;
  return `M${startX} ${parent.y}C${controlPoints} ${endX} ${child.y}`;
}

function getBox({ offsetLeft, offsetTop, offsetWidth, offsetHeight }) {
  return { left: offsetLeft, right: offsetLeft + offsetWidth, y: offsetTop + offsetHeight / 2 };
}

function drawEdges(graph) {
  const buttons = [...graph.querySelectorAll("[data-node]")];
  const buttonsByName = new Map(buttons.map((button) => [button.dataset.node, button]));
  const paths = [];
  for (const button of buttons) button.dataset.role = "";
  for (const child of buttons) {
    for (const parent of JSON.parse(child.dataset.parents).flatMap((name) => buttonsByName.get(name) ?? [])) {
      const role = child.ariaPressed === "true" ? "reads" : parent.ariaPressed === "true" ? "feeds" : "";
      if (role) (role === "reads" ? parent : child).dataset.role = role;
      const path = `<path data-role="${role}" d="${getEdgePath(getBox(parent), getBox(child))}"/>`;
      paths[role ? "push" : "unshift"](path); // the selected step's edges lie on top
    }
  }
  graph.querySelector("svg").innerHTML = paths.join("");
}

function initGraph(graph) {
  const buttons = [...graph.querySelectorAll("[data-node]")];

  // Only the selected node is a tab stop, so the next one is its SQL. Returns the step's heading.
  function selectStep(name) {
    for (const button of buttons) {
      button.ariaPressed = button.dataset.node === name;
      button.tabIndex = button.dataset.node === name ? 0 : -1;
    }
    for (const step of document.querySelectorAll("[data-step]")) step.hidden = step.dataset.step !== name;
    drawEdges(graph);
    return document.querySelector("[data-step]:not([hidden]) h3");
  }

  for (const [index, button] of buttons.entries()) {
    button.onclick = () => selectStep(button.dataset.node).scrollIntoView({ block: "nearest" });
    button.onkeydown = (event) => {
      const [previous, next] = [buttons[index - 1] ?? button, buttons[index + 1] ?? button];
      const targets = { ArrowUp: previous, ArrowLeft: previous, ArrowDown: next, ArrowRight: next, Home: buttons[0], End: buttons.at(-1) };
      const target = targets[event.key];
      if (!target) return;
      event.preventDefault();
      selectStep(target.dataset.node);
      target.focus();
    };
  }
  for (const row of document.querySelectorAll("[data-opens]")) row.onclick = () => selectStep(row.dataset.opens).focus();
  selectStep(graph.querySelector("[aria-pressed=true]").dataset.node);
  new ResizeObserver(() => drawEdges(graph)).observe(graph);
}
