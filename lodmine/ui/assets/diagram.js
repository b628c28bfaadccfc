// Draws the process diagram. All text goes in through textContent, so none of it is read as markup.
const COLUMNS = 6, BOX_WIDTH = 14.6, BOX_HEIGHT = 42, ROW_GAP = 6, PADDING = 8;
const MARKS = { "to do": "", running: "", done: "✓", "out of date": "↻", failed: "!" };
const SVG = "http://www.w3.org/2000/svg";

function element(tag, className, text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

function placed(boxes) {
  const columns = Array.from({ length: COLUMNS }, (_, at) => boxes.filter(box => box.column === at));
  const step = BOX_HEIGHT + ROW_GAP;
  const height = Math.max(...columns.map(column => column.length)) * step - ROW_GAP + 2 * PADDING;
  const places = new Map(columns.flatMap((column, at) => column.map((box, row) => [box.id, {
    x: 1 + at * (98 - BOX_WIDTH) / (COLUMNS - 1),
    y: height / 2 + (row - (column.length - 1) / 2) * step,
    box,
  }])));
  return { places, height };
}

function wires(places, height) {
  const svg = document.createElementNS(SVG, "svg");
  svg.setAttribute("viewBox", `0 0 100 ${height}`);
  svg.setAttribute("preserveAspectRatio", "none");
  for (const to of places.values()) {
    for (const from of to.box.inputs.map(id => places.get(id))) {
      const start = from.x + BOX_WIDTH, middle = (start + to.x) / 2;
      const path = svg.appendChild(document.createElementNS(SVG, "path"));
      path.setAttribute("d", `M${start} ${from.y} C${middle} ${from.y} ${middle} ${to.y} ${to.x} ${to.y}`);
      path.dataset.state = to.box.state === "running" ? "running" : from.box.state;
    }
  }
  return svg;
}

function fill(button, { x, y, box }, page) {
  const output = box.state === "out of date" ? "Out of date" : box.output;
  Object.assign(button.style, {
    left: `${x}%`, width: `${BOX_WIDTH}%`, top: `${y - BOX_HEIGHT / 2}px`, height: `${BOX_HEIGHT}px`,
  });
  Object.assign(button.dataset, { id: box.id, state: box.state });
  button.title = [box.title, box.state, box.output, box.time].filter(Boolean).join(" · ");
  button.setAttribute("aria-label", button.title);
  button.setAttribute("aria-current", box.page === page ? "page" : "false");
  const texts = [MARKS[box.state], box.title, box.time, output];
  ["mark", "title", "time", "output"].forEach((name, at) => {
    (button.children[at] ?? button.appendChild(element("span", name))).textContent = texts[at];
  });
}

export default function ({ parentElement, data, setTriggerValue }) {
  const canvas = parentElement.querySelector("nav") ?? parentElement.appendChild(element("nav", "canvas"));
  const { places, height } = placed(data.boxes);
  canvas.setAttribute("aria-label", "Process diagram");
  canvas.style.height = `${height}px`;
  canvas.querySelector("svg")?.remove();
  canvas.prepend(wires(places, height));
  // Buttons are kept between drawings, so that a click or the focus survives the next one.
  const kept = new Map([...canvas.querySelectorAll("button")].map(button => [button.dataset.id, button]));
  const same = [...kept.keys()].join("\n") === [...places.keys()].join("\n");
  if (!same) kept.forEach(button => button.remove());
  for (const [id, place] of places) {
    const button = same ? kept.get(id) : canvas.appendChild(element("button", "box"));
    button.onclick = () => setTriggerValue("opened", place.box.page);
    fill(button, place, data.page);
  }
}
