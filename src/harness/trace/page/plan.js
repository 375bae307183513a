// The plan diagram: a column for each node, with rows flowing downwards.

const BOX_WIDTH = 138;
const BOX_HEIGHT = 44;
const BOX_GAP = 6;
const LEVEL_HEIGHT = 74;
const HEADING_HEIGHT = 22;
const BOX_CHARACTERS = 21;
const SMALLEST_SCALE = 0.7;

/** @typedef {{x: number, y: number, node: number}} Box */

/**
 * Strings among the children become text, never markup.
 * @param {string} name
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 * @returns {SVGElement}
 */
function shape(name, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, String(value));
  made.append(...children);
  return made;
}

/** @type {(text: string, length: number) => string} */
function clip(text, length) {
  return text.length > length ? `${text.slice(0, length - 1)}…` : text;
}

/**
 * Each processor lies just below the lowest that feeds it.
 * @type {(plan: Plan) => Map<number, number>}
 */
function levelsOf(plan) {
  const levels = new Map();
  for (const { id } of plan.processors) {
    const inputs = plan.streams.filter((stream) => stream.to === id);
    levels.set(id, Math.max(0, ...inputs.map((stream) => levels.get(stream.from) + 1)));
  }
  return levels;
}

/** @type {(plan: Plan, svg: SVGElement) => {boxes: Map<number, Box>, width: number, height: number}} */
function placeColumns(plan, svg) {
  const levels = levelsOf(plan);
  const height = HEADING_HEIGHT + Math.max(0, ...levels.values()) * LEVEL_HEIGHT + BOX_HEIGHT + BOX_GAP;
  const boxes = new Map();
  let left = 0;
  for (const node of [...new Set(plan.processors.map((each) => each.node))].sort((a, b) => a - b)) {
    /** @type {number[]} */
    const taken = [];
    for (const { id } of plan.processors.filter((each) => each.node === node)) {
      const level = levels.get(id) ?? 0;
      taken[level] = (taken[level] ?? 0) + 1;
      const x = left + BOX_GAP + (taken[level] - 1) * (BOX_WIDTH + BOX_GAP);
      boxes.set(id, { x, y: HEADING_HEIGHT + level * LEVEL_HEIGHT, node });
    }
    const width = BOX_GAP + Math.max(...taken.filter(Boolean)) * (BOX_WIDTH + BOX_GAP);
    svg.append(shape("rect", { class: "column", x: left, y: 0, width, height, rx: 5 }),
      shape("text", { class: "node", x: left + BOX_GAP, y: 15 },
        `n${node}${node === plan.gateway ? " (gateway)" : ""}`));
    left += width + BOX_GAP;
  }
  return { boxes, width: left - BOX_GAP, height };
}

/** @type {(field: string, id: number, plan: Plan) => string} */
function markIfChosen(field, id, plan) {
  const event = view.selected;
  return event?.flow === plan.flow && fieldOf(event, field) === String(id) ? "chosen" : "";
}

/** @type {(plan: Plan, stream: Stream, from: Box, to: Box) => SVGElement} */
function drawStream(plan, stream, from, to) {
  const lean = Math.sign(to.x - from.x) * 22;
  const [x1, y1] = [from.x + BOX_WIDTH / 2 + lean, from.y + BOX_HEIGHT];
  const [x2, y2] = [to.x + BOX_WIDTH / 2 - lean, to.y];
  const isRemote = from.node !== to.node;
  const classes = [isRemote ? "remote" : "", stream.trouble ? "troubled" : "",
    markIfChosen("stream", stream.id, plan)];
  const facts = stream.trouble ?? (isRemote ? `${stream.rows} rows` : "within a node");
  return shape("g", { class: classes.join(" "), "data-event": stream.event },
    shape("title", {}, `stream ${stream.id}, p${stream.from} to p${stream.to}: ${facts}`),
    shape("path", { d: `M${x1} ${y1}C${x1} ${y1 + 16} ${x2} ${y2 - 22} ${x2} ${y2}`,
      "marker-end": "url(#head)" }));
}

/** @type {(plan: Plan, processor: Processor, box: Box) => SVGElement} */
function drawProcessor(plan, processor, { x, y }) {
  const [operation, ...words] = processor.text.split(/\s+/);
  const isTroubled = /failed|lost|unfinished/.test(processor.fate);
  const classes = [isTroubled ? "troubled" : "", markIfChosen("processor", processor.id, plan)];
  return shape("g", { class: classes.join(" "), "data-event": processor.event },
    shape("title", {}, `p${processor.id} on n${processor.node}: ${processor.fate}\n${processor.text}`),
    shape("rect", { x, y, width: BOX_WIDTH, height: BOX_HEIGHT, rx: 4 }),
    shape("text", { class: "name", x: x + 5, y: y + 13 },
      clip(`p${processor.id} ${operation}`, BOX_CHARACTERS)),
    shape("text", { x: x + 5, y: y + 26 }, clip(words.join(" "), BOX_CHARACTERS)),
    shape("text", { class: "fate", x: x + 5, y: y + 38 }, clip(processor.fate, BOX_CHARACTERS)));
}

/** @type {(plan: Plan | undefined) => void} */
function showPlan(plan) {
  const panel = byId("plan", HTMLDivElement);
  byId("plans", HTMLSelectElement).selectedIndex = plan ? data.plans.indexOf(plan) : -1;
  if (!plan) {
    panel.replaceChildren("No plan ran for this event.");
    return;
  }
  const svg = shape("svg", { role: "img", "aria-label": `The plan of flow ${plan.flow}` },
    shape("marker", { id: "head", markerWidth: 6, markerHeight: 6, refX: 6, refY: 3, orient: "auto",
      markerUnits: "userSpaceOnUse" }, shape("path", { d: "M0 0L6 3L0 6z" })));
  const { boxes, width, height } = placeColumns(plan, svg);
  /** @type {(id: number) => Box} */
  const boxOf = (id) => /** @type {Box} */ (boxes.get(id));
  for (const stream of plan.streams)
    svg.append(drawStream(plan, stream, boxOf(stream.from), boxOf(stream.to)));
  for (const processor of plan.processors) svg.append(drawProcessor(plan, processor, boxOf(processor.id)));

  const scale = Math.max(Math.min((panel.clientWidth - 26) / width, 1), SMALLEST_SCALE);
  svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
  svg.setAttribute("width", String(width * scale));
  panel.replaceChildren(svg);
}

/**
 * That of its flow, or else the last that its statement had begun, or else its first.
 * @type {(event: TraceEvent) => Plan | undefined}
 */
function planOf(event) {
  const ofTask = data.plans.filter((plan) => plan.task && plan.task === event.row[TASK]);
  return data.plans.find((plan) => plan.flow === event.flow) ??
    ofTask.filter((plan) => plan.event <= event.id).pop() ?? ofTask[0];
}
