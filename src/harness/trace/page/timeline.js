// The lanes and the ruler. Each redraw visits only what is in view, and paints a pixel only once.

const GUTTER = 84;
const RULER_HEIGHT = 40;
const OVERVIEW_HEIGHT = 16;
const BAR_HEIGHT = 13;
const BAR_ROWS = data.bars.some((bar) => bar.kind === "record" && bar.row > 0) ? 2 : 1;
const BARS_HEIGHT = BAR_ROWS * (BAR_HEIGHT + 1) + 2;
const LOWEST_LANE = BARS_HEIGHT + 70;
const TALLEST_LANE = 180;
const EVENT_ROWS = LAYERS.length - 1; // faults lie across the whole lane
const MOST_ARROWS = 1500;
const MOST_LABELLED = 1500;
const LEAST_LABEL_ROOM = 44;
const LONG_PAUSE = 20e6;
const FONT = "10px system-ui, sans-serif";

/**
 * The room between two events, by the time between them. A statement takes microseconds and a
 * time-out takes seconds, so by default a pause gets room for each tenfold.
 * @type {Record<string, (pause: number) => number>}
 */
const AXES = {
  compressed: (pause) => 0.6 + Math.log10(1 + pause / 1e4),
  linear: (pause) => pause / 1e5,
  even: () => 1,
};

/** @typedef {{bar: Bar, from: number, to: number}} PlacedBar */

const view = {
  /** @type {TraceEvent[]} */
  shown: [],
  left: 0, // on the axis
  span: 1,
  width: 1, // in pixels, without the gutter
  laneHeight: LOWEST_LANE,
  /** @type {TraceEvent | undefined} */
  selected: undefined,
  /** @type {TraceEvent[]} */
  chain: [],
  /** @type {TraceEvent[]} */
  matches: [],
  /** @type {PlacedBar[]} */
  bars: [],
  /** @type {Record<string, string>} */
  colors: {},
  isRedrawDue: false,
};

const lanes = byId("lanes", HTMLCanvasElement);
const ruler = byId("ruler", HTMLCanvasElement);
const scroller = byId("scroller", HTMLDivElement);

/** @type {() => number} */
function axisLength() {
  return Math.max(view.shown[view.shown.length - 1]?.x ?? 0, 1);
}

/**
 * Where an event is on the axis, or would be if it were shown.
 * @type {(id: number, time: number) => number}
 */
function placeOf(id, time) {
  const position = bisect(view.shown, (event) => event.id < id);
  const [before, after] = [view.shown[position - 1], view.shown[position]];
  if (!before || !after || after.id === id) return (after ?? before)?.x ?? 0;
  return before.x + ((after.x - before.x) * (time - before.time)) / (after.time - before.time || 1);
}

/** @type {(isShown: (event: TraceEvent) => boolean, axis: string) => void} */
function layOut(isShown, axis) {
  for (const event of events) event.x = NaN;
  view.shown = events.filter(isShown);
  view.shown.forEach((event, i) => {
    const before = view.shown[i - 1];
    event.x = before ? before.x + AXES[axis](event.time - before.time) : 0;
  });
  const [first, last] = [view.shown[0]?.id ?? 0, view.shown[view.shown.length - 1]?.id ?? 0];
  view.bars = data.bars
    .filter((bar) => bar.last >= first && bar.first <= last)
    .map((bar) => ({ bar, from: placeOf(bar.first, bar.from), to: placeOf(bar.last, bar.to) }));
}

/** @type {(left: number, span: number) => void} */
function setView(left, span) {
  const length = axisLength();
  view.span = Math.min(Math.max(span, 0.01), length * 1.2);
  view.left = Math.min(Math.max(left, -view.span / 2), length - view.span / 2);
  requestRedraw();
}

/** @type {(from: number, to: number) => void} */
function frame(from, to) {
  const span = Math.max(to - from, Math.min(axisLength(), 10));
  setView((from + to - span) / 2 - span * 0.02, span * 1.1);
}

/** @type {(factor: number, about: number) => void} */
function zoom(factor, about) {
  const share = (about - view.left) / view.span;
  setView(view.left, view.span * factor);
  setView(about - share * view.span, view.span);
}

/** @type {(x: number) => number} */
const toPixel = (x) => GUTTER + ((x - view.left) / view.span) * view.width;

/** @type {(pixel: number) => number} */
const toAxis = (pixel) => view.left + ((pixel - GUTTER) / view.width) * view.span;

/** @type {(node: number) => number} */
const laneTop = (node) => (node - 1) * view.laneHeight;

/** @type {() => number} */
const rowHeight = () => (view.laneHeight - BARS_HEIGHT - 4) / EVENT_ROWS;

/** @type {(node: number, row: number) => number} */
const rowMiddle = (node, row) => laneTop(node) + BARS_HEIGHT + 2 + (row + 0.5) * rowHeight();

/** @type {(event: TraceEvent) => number} */
const rowOf = (event) => LAYERS.indexOf(event.kind.layer) % EVENT_ROWS;

/** @type {(event: TraceEvent) => number} */
const heightOf = (event) => rowMiddle(event.node, rowOf(event));

/** @type {(from: number, to: number) => TraceEvent[]} */
function eventsBetween(from, to) {
  return view.shown.slice(
    bisect(view.shown, (event) => event.x < from),
    bisect(view.shown, (event) => event.x <= to));
}

/** @type {(x: number, y: number) => TraceEvent | undefined} */
function eventAtPixel(x, y) {
  let [nearest, least] = [/** @type {TraceEvent | undefined} */ (undefined), 9];
  for (const event of eventsBetween(toAxis(x - least), toAxis(x + least))) {
    const distance = Math.hypot(toPixel(event.x) - x, heightOf(event) - y);
    if (distance < least) [nearest, least] = [event, distance];
  }
  return nearest;
}

/**
 * The part of a bar that is in view: left, top, width and height.
 * @type {(placed: PlacedBar) => number[]}
 */
function boxOfBar({ bar, from, to }) {
  const left = Math.max(toPixel(from), GUTTER);
  const width = Math.max(Math.min(toPixel(to), GUTTER + view.width) - left, 1.5);
  const top = laneTop(bar.node);
  if (bar.kind === "record")
    return [left, top + 2 + (bar.row % BAR_ROWS) * (BAR_HEIGHT + 1), width, BAR_HEIGHT];
  if (bar.kind === "flow") return [left, rowMiddle(bar.node, 1) - rowHeight() / 2, width, rowHeight()];
  return [left, top + BARS_HEIGHT, width, view.laneHeight - BARS_HEIGHT];
}

/** @type {() => PlacedBar[]} */
function barsInView() {
  return view.bars.filter(({ from, to }) => to >= view.left && from <= view.left + view.span);
}

/**
 * The one on top.
 * @type {(x: number, y: number) => Bar | undefined}
 */
function barAtPixel(x, y) {
  return barsInView().reverse().find((placed) => {
    const [left, top, width, height] = boxOfBar(placed);
    return x >= left - 2 && x <= left + width + 2 && y >= top && y <= top + height;
  })?.bar;
}

/** @type {(canvas: HTMLCanvasElement, height: number) => CanvasRenderingContext2D} */
function clearedPen(canvas, height) {
  const scale = window.devicePixelRatio;
  const width = GUTTER + view.width;
  if (canvas.width !== Math.round(width * scale) || canvas.height !== Math.round(height * scale)) {
    [canvas.width, canvas.height] = [Math.round(width * scale), Math.round(height * scale)];
    [canvas.style.width, canvas.style.height] = [`${width}px`, `${height}px`];
  }
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.setTransform(scale, 0, 0, scale, 0, 0);
  pen.clearRect(0, 0, width, height);
  pen.font = FONT;
  pen.textBaseline = "middle";
  return pen;
}

/**
 * As much of the text as fits, if that is enough to read.
 * @type {(pen: CanvasRenderingContext2D, text: string, x: number, y: number, room: number) => void}
 */
function drawLabel(pen, text, x, y, room) {
  if (room < LEAST_LABEL_ROOM) return;
  const fitting = Math.floor((text.length * room) / pen.measureText(text).width);
  pen.fillText(fitting < text.length ? `${text.slice(0, fitting - 2)}…` : text, x, y);
}

/** @type {(pen: CanvasRenderingContext2D) => void} */
function drawBars(pen) {
  for (const placed of barsInView()) {
    const { kind, title } = placed.bar;
    const [left, top, width, height] = boxOfBar(placed);
    pen.fillStyle = view.colors[kind === "record" ? "bar" : kind];
    pen.globalAlpha = kind === "record" ? 1 : 0.12;
    pen.fillRect(left, top, width, height);
    pen.globalAlpha = 1;
    pen.fillStyle = view.colors[kind === "record" ? "sql" : kind];
    pen.fillRect(left, top, 1, height);
    pen.fillStyle = view.colors.ink;
    if (kind === "record") drawLabel(pen, title, left + 5, top + 1 + height / 2, width - 8);
  }
}

/**
 * On top of the events, so that they can be read however many those are.
 * @type {(pen: CanvasRenderingContext2D) => void}
 */
function drawFaultLabels(pen) {
  for (const placed of barsInView().filter(({ bar }) => bar.kind === "fault")) {
    const { title, node, row } = placed.bar;
    const [left, , width] = boxOfBar(placed);
    const room = Math.min(pen.measureText(title).width + 1, width - 10);
    const y = rowMiddle(node, 4 - (row % 5));
    if (room < Math.min(LEAST_LABEL_ROOM, pen.measureText(title).width)) continue;
    pen.fillStyle = view.colors.fault;
    pen.fillRect(left, y - 6, room + 8, 12);
    pen.fillStyle = view.colors.panel;
    drawLabel(pen, title, left + 4, y + 0.5, Math.max(room, LEAST_LABEL_ROOM));
  }
}

/** @type {(path: Path2D, from: TraceEvent, to: TraceEvent, hasHead: boolean) => void} */
function addLink(path, from, to, hasHead) {
  const [x, y] = [toPixel(to.x), heightOf(to)];
  path.moveTo(toPixel(from.x), heightOf(from));
  path.lineTo(x, y);
  const angle = Math.atan2(y - heightOf(from), x - toPixel(from.x));
  for (const turn of hasHead ? [-0.35, 0.35] : []) {
    path.moveTo(x, y);
    path.lineTo(x - 9 * Math.cos(angle + turn), y - 9 * Math.sin(angle + turn));
  }
}

/**
 * Too many arrows would be a smear, so then there are none.
 * @type {(pen: CanvasRenderingContext2D) => void}
 */
function drawMessages(pen) {
  const inView = messages.filter(({ sent, received }) =>
    received.x >= view.left && sent.x <= view.left + view.span);
  if (inView.length > MOST_ARROWS) return;
  const path = new Path2D();
  for (const { sent, received } of inView) addLink(path, sent, received, inView.length < 400);
  [pen.strokeStyle, pen.lineWidth] = [view.colors.network, 1];
  pen.globalAlpha = inView.length < 150 ? 0.45 : 0.22;
  pen.stroke(path);
  pen.globalAlpha = 1;
}

/** @type {(pen: CanvasRenderingContext2D) => void} */
function drawChain(pen) {
  const chain = view.chain.filter((event) => event.x >= 0);
  const path = new Path2D();
  chain.slice(1).forEach((cause, i) => addLink(path, cause, chain[i], cause.node !== chain[i].node));
  [pen.strokeStyle, pen.lineWidth, pen.globalAlpha] = [view.colors.ink, 1.2, 0.7];
  pen.stroke(path);
  pen.globalAlpha = 1;
}

/**
 * Calls `draw` for all but the events that would land on the pixel of the one before in their row.
 * @type {(inView: TraceEvent[], draw: (event: TraceEvent, x: number, y: number) => void) => void}
 */
function forEachMark(inView, draw) {
  const lastPixels = new Int32Array((data.run.nodeCount + 1) * EVENT_ROWS);
  for (const event of inView) {
    const x = Math.round(toPixel(event.x));
    const row = event.node * EVENT_ROWS + rowOf(event);
    if (lastPixels[row] !== x) draw(event, x, heightOf(event));
    lastPixels[row] = x;
  }
}

/** @type {(pen: CanvasRenderingContext2D, inView: TraceEvent[]) => void} */
function drawEvents(pen, inView) {
  const width = inView.length < view.width / 2 ? 3 : inView.length < view.width * 2 ? 2 : 1;
  pen.fillStyle = view.colors.match;
  forEachMark(view.matches.filter((event) => event.x >= view.left && event.x <= view.left + view.span),
    (_, x, y) => pen.fillRect(x - 5, y - 6, 10, 12));
  for (const layer of LAYERS) {
    pen.fillStyle = view.colors[layer];
    const ofLayer = inView.filter((event) => event.kind.layer === layer);
    forEachMark(ofLayer, (event, x, y) => {
      const height = event.weight === NOISE ? 4 : 8;
      pen.fillRect(x - (width >> 1), Math.round(y - height / 2), width, height);
    });
    forEachMark(ofLayer.filter((event) => event.weight === NOTABLE), (_, x, y) => {
      pen.beginPath();
      for (const [right, down] of [[0, -5], [width + 2, 0], [0, 5], [-width - 2, 0]])
        pen.lineTo(x + right, y + down);
      pen.fill();
    });
  }
}

/** @type {(pen: CanvasRenderingContext2D, inView: TraceEvent[]) => void} */
function drawEventLabels(pen, inView) {
  const nextPixels = new Float64Array((data.run.nodeCount + 1) * EVENT_ROWS).fill(GUTTER + view.width);
  for (const event of inView.length > MOST_LABELLED ? [] : [...inView].reverse()) {
    const [x, row] = [toPixel(event.x), event.node * EVENT_ROWS + rowOf(event)];
    pen.fillStyle = view.colors[event.kind.layer];
    if (event.kind.name !== "fault-struck")
      drawLabel(pen, labelOf(event), x + 7, heightOf(event), nextPixels[row] - x - 12);
    nextPixels[row] = x;
  }
}

/** @type {(pen: CanvasRenderingContext2D, height: number) => void} */
function drawGutter(pen, height) {
  pen.fillStyle = view.colors.panel;
  pen.fillRect(0, 0, GUTTER, height);
  for (let node = 1; node <= data.run.nodeCount; node++) {
    pen.fillStyle = view.colors.rule;
    pen.fillRect(0, Math.round(laneTop(node + 1)) - 1, GUTTER + view.width, 1);
    [pen.fillStyle, pen.font, pen.textAlign] = [view.colors.ink, "bold 14px system-ui, sans-serif", "left"];
    pen.fillText(`n${node}`, 12, laneTop(node) + 13);
    [pen.font, pen.textAlign] = [FONT, "right"];
    LAYERS.slice(0, EVENT_ROWS).forEach((layer, row) => {
      pen.fillStyle = view.colors[layer];
      pen.fillText(layer, GUTTER - 6, rowMiddle(node, row));
    });
  }
  pen.textAlign = "left";
}

/** @type {() => void} */
function drawLanes() {
  const height = view.laneHeight * data.run.nodeCount;
  const pen = clearedPen(lanes, height);
  const inView = eventsBetween(view.left, view.left + view.span);
  drawBars(pen);
  drawMessages(pen);
  drawChain(pen);
  drawEvents(pen, inView);
  drawEventLabels(pen, inView);
  drawFaultLabels(pen);
  if (view.selected) {
    [pen.strokeStyle, pen.lineWidth] = [view.colors.accent, 2];
    pen.beginPath();
    pen.arc(toPixel(view.selected.x), heightOf(view.selected), 8, 0, 2 * Math.PI);
    pen.stroke();
  }
  drawGutter(pen, height);
}

/** @type {(x: number) => number} */
const toOverview = (x) => GUTTER + (x / axisLength()) * view.width;

/**
 * The whole run, with its faults, the selected event and the part that is in view.
 * @type {(pen: CanvasRenderingContext2D) => void}
 */
function drawOverview(pen) {
  pen.fillStyle = view.colors.panel;
  pen.fillRect(0, 0, GUTTER + view.width, OVERVIEW_HEIGHT);
  for (const { bar, from, to } of view.bars) {
    pen.fillStyle = bar.kind === "fault" ? view.colors.fault : view.colors.sql;
    if (bar.kind !== "flow")
      pen.fillRect(toOverview(from), bar.kind === "fault" ? 9 : 4,
        Math.max(toOverview(to) - toOverview(from) - 1, 1), 3);
  }
  [pen.strokeStyle, pen.lineWidth] = [view.colors.ink, 1];
  const left = Math.max(toOverview(view.left), GUTTER);
  pen.strokeRect(left, 1, Math.max(toOverview(view.left + view.span) - left, 2), OVERVIEW_HEIGHT - 2);
  pen.fillStyle = view.colors.accent;
  if (view.selected) pen.fillRect(toOverview(view.selected.x) - 1, 0, 2, OVERVIEW_HEIGHT);
  pen.fillStyle = view.colors.faint;
  pen.fillText("whole run", 12, OVERVIEW_HEIGHT / 2 + 1);
}

/**
 * Since the axis is uneven, each tick is at an event and has its time, and long pauses are marked.
 * @type {(pen: CanvasRenderingContext2D) => void}
 */
function drawTicks(pen) {
  const inView = eventsBetween(view.left, view.left + view.span);
  const duration = inView.length ? inView[inView.length - 1].time - inView[0].time : 0;
  const digits = duration > 1e10 ? 3 : duration > 1e5 ? 6 : 9;
  let [freeForTime, freeForPause] = [0, 0];
  inView.forEach((event, i) => {
    const x = toPixel(event.x);
    const pause = (inView[i + 1]?.time ?? 0) - event.time;
    if (pause >= Math.max(LONG_PAUSE, duration / 50) && x >= freeForPause) {
      pen.fillStyle = view.colors.raft;
      pen.fillRect(x, OVERVIEW_HEIGHT + 5, Math.max(toPixel(inView[i + 1].x) - x, 2), 2);
      const text = `+${formatDuration(pause)}`;
      pen.fillText(text, Math.min(toPixel(inView[i + 1].x), x + 200) + 3, OVERVIEW_HEIGHT + 7);
      freeForPause = x + 70;
    }
    if (x < freeForTime) return;
    pen.fillStyle = view.colors.faint;
    pen.fillRect(Math.round(x), RULER_HEIGHT - 12, 1, 12);
    pen.fillText(formatTime(event.time, digits), x + 4, RULER_HEIGHT - 6);
    freeForTime = x + 110;
  });
}

/** @type {() => void} */
function redraw() {
  view.isRedrawDue = false;
  const fitting = Math.floor(scroller.clientHeight / data.run.nodeCount);
  view.laneHeight = Math.min(Math.max(fitting, LOWEST_LANE), TALLEST_LANE);
  view.width = Math.max(scroller.clientWidth - GUTTER, 1);
  const pen = clearedPen(ruler, RULER_HEIGHT);
  drawOverview(pen);
  drawTicks(pen);
  pen.fillStyle = view.colors.rule;
  pen.fillRect(0, RULER_HEIGHT - 1, GUTTER + view.width, 1);
  drawLanes();
}

/** @type {() => void} */
function requestRedraw() {
  if (!view.isRedrawDue) requestAnimationFrame(redraw);
  view.isRedrawDue = true;
}
