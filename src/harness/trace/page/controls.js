// What the mouse, the keys and the toolbar do, and how the page starts.

const searchBox = byId("search", HTMLInputElement);
const scopeBox = byId("scope", HTMLSelectElement);
const axisBox = byId("axis", HTMLSelectElement);
const planBox = byId("plans", HTMLSelectElement);
const tip = byId("tip", HTMLDivElement);

/** @type {Set<string>} */
const hiddenLayers = new Set();

/**
 * Each makes a filter, given the selected event.
 * @type {Record<string, (chosen: TraceEvent | undefined) => (event: TraceEvent) => boolean>}
 */
const SCOPES = {
  quiet: () => (event) => fieldOf(event, "method") !== "heartbeat",
  all: () => () => true,
  task: (chosen) => (event) => event.task === chosen?.task,
  flow: (chosen) => (event) => event.flow === chosen?.flow,
  node: (chosen) => (event) => event.node === chosen?.node,
  matches: () => {
    const matches = new Set(view.matches);
    return (event) => matches.has(event);
  },
};

/**
 * Keeps the same stretch of the run in view.
 * @type {() => void}
 */
function applyFilters() {
  const inView = eventsBetween(view.left, view.left + view.span);
  const [first, last] = [inView[0], inView[inView.length - 1]];
  const isInScope = SCOPES[scopeBox.value](view.selected);
  layOut((event) => event === view.selected || (!hiddenLayers.has(event.kind.layer) && isInScope(event)),
    axisBox.value);
  if (first) frame(placeOf(first.id, first.time), placeOf(last.id, last.time));
  else frame(0, axisLength());
  const count = data.run.eventCount.toLocaleString("en");
  byId("extent", HTMLSpanElement).textContent =
    `${view.shown.length.toLocaleString("en")} of ${count} shown` +
    (events.length < data.run.eventCount ? `; the page holds ${events.length.toLocaleString("en")}` : "");
}

/** @type {(event: TraceEvent | undefined) => void} */
function select(event) {
  if (!event) return;
  view.selected = event;
  view.chain = causesOf(event);
  if (Number.isNaN(event.x)) applyFilters();
  if (event.x < view.left || event.x > view.left + view.span) setView(event.x - view.span / 2, view.span);
  const offset = heightOf(event) - scroller.scrollTop;
  if (offset < 0 || offset > scroller.clientHeight) scroller.scrollTop = laneTop(event.node);
  showEvent(event);
  showPlan(planOf(event));
  requestRedraw();
}

/**
 * Shows the selected event's statement from its start, or else the latest of its causes.
 * @type {() => void}
 */
function frameSelected() {
  const event = view.selected;
  if (!event) return;
  const start = event.task ? view.chain[view.chain.length - 1] : view.chain.slice(0, 40).pop() ?? event;
  const end = eventWithId(Math.max(event.task?.last ?? 0, event.id)) ?? event;
  frame(Math.min(placeOf(start.id, start.time), event.x - 40), placeOf(end.id, end.time));
}

/** @type {() => void} */
function goHome() {
  const failing = eventWithId(data.run.selected);
  const plan = data.plans.find((each) => each.event === data.run.plan);
  select(failing);
  showPlan(plan ?? (failing ? undefined : data.plans[data.plans.length - 1]));
  if (failing) frameSelected();
  else frame(0, axisLength());
}

/**
 * Selects the neighbour of the selected event among `candidates`, going round at the ends.
 * @type {(candidates: TraceEvent[], direction: 1 | -1) => void}
 */
function stepThrough(candidates, direction) {
  const id = view.selected?.id ?? 0;
  const next = direction > 0 ? bisect(candidates, (event) => event.id <= id)
    : bisect(candidates, (event) => event.id < id) - 1;
  select(candidates[(next + candidates.length) % candidates.length]);
}

/** @type {() => void} */
function runSearch() {
  view.matches = search(searchBox.value);
  byId("matches", HTMLOutputElement).value = searchBox.value.trim() ? `${view.matches.length} found` : "";
  if (scopeBox.value === "matches") applyFilters();
  requestRedraw();
}

/** @type {(theme: string) => void} */
function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
  const style = getComputedStyle(document.documentElement);
  for (const name of [...LAYERS, "panel", "rule", "ink", "faint", "accent", "match", "bar"])
    view.colors[name] = style.getPropertyValue(`--${name}`).trim();
  requestRedraw();
}

/** @type {(factor: number) => void} */
function zoomByKey(factor) {
  const x = view.selected?.x ?? NaN;
  zoom(factor, x >= view.left && x <= view.left + view.span ? x : view.left + view.span / 2);
}

/** @type {Record<string, () => void>} */
const KEYS = {
  ArrowLeft: () => stepThrough(view.shown, -1),
  ArrowRight: () => stepThrough(view.shown, 1),
  ArrowUp: () => select(view.chain[1] ?? eventWithId(view.selected?.row[CAUSE] ?? 0)),
  ArrowDown: () => select(view.selected && effectsOf(view.selected)[0]),
  "+": () => zoomByKey(1 / 1.6),
  "=": () => zoomByKey(1 / 1.6),
  "-": () => zoomByKey(1.6),
  a: () => setView(view.left - view.span / 4, view.span),
  d: () => setView(view.left + view.span / 4, view.span),
  0: () => frame(0, axisLength()),
  s: frameSelected,
  f: goHome,
  "/": () => searchBox.select(),
  n: () => stepThrough(view.matches, 1),
  N: () => stepThrough(view.matches, -1),
  t: () => setTheme(document.documentElement.dataset.theme === "dark" ? "light" : "dark"),
  "?": () => byId("help", HTMLDialogElement).showModal(),
};

/** @type {(press: KeyboardEvent) => void} */
function onKey(press) {
  if (press.target === searchBox) {
    if (press.key === "Enter") stepThrough(view.matches, press.shiftKey ? -1 : 1);
    if (press.key === "Escape") lanes.focus();
    return;
  }
  if (press.ctrlKey || press.metaKey || press.altKey || press.target instanceof HTMLSelectElement ||
      !Object.keys(KEYS).includes(press.key) || byId("help", HTMLDialogElement).open)
    return;
  press.preventDefault();
  KEYS[press.key]();
}

/** @type {(pointer: MouseEvent) => void} */
function showTip(pointer) {
  const event = eventAtPixel(pointer.offsetX, pointer.offsetY);
  const bar = barAtPixel(pointer.offsetX, pointer.offsetY);
  tip.hidden = !event && !bar;
  if (event) tip.textContent = clip(`#${event.id} ${describe(event)}`, 400);
  else if (bar) tip.textContent = `${bar.title} (${formatDuration(bar.to - bar.from)})`;
  tip.style.left = "0";
  const left = Math.min(pointer.clientX + 12, window.innerWidth - tip.offsetWidth - 4);
  tip.style.left = `${Math.max(left, 0)}px`;
  tip.style.top = `${pointer.clientY + 16}px`;
  lanes.style.cursor = tip.hidden ? "grab" : "pointer";
}

/** @type {() => void} */
function listenToLanes() {
  /** @type {{x: number, left: number, hasMoved: boolean} | undefined} */
  let drag;
  lanes.addEventListener("pointerdown", (pointer) => {
    drag = { x: pointer.clientX, left: view.left, hasMoved: false };
    lanes.setPointerCapture(pointer.pointerId);
  });
  lanes.addEventListener("pointermove", (pointer) => {
    if (!drag) return showTip(pointer);
    tip.hidden = true;
    drag.hasMoved = drag.hasMoved || Math.abs(pointer.clientX - drag.x) > 3;
    if (drag.hasMoved) setView(drag.left - ((pointer.clientX - drag.x) / view.width) * view.span, view.span);
  });
  lanes.addEventListener("pointerup", ({ offsetX: x, offsetY: y }) => {
    if (!drag?.hasMoved) select(eventAtPixel(x, y) ?? eventWithId(barAtPixel(x, y)?.first ?? 0));
    drag = undefined;
  });
  lanes.addEventListener("pointercancel", () => (drag = undefined));
  lanes.addEventListener("pointerleave", () => (tip.hidden = true));
  lanes.addEventListener("wheel", (wheel) => {
    if (wheel.offsetX < GUTTER) return; // there it scrolls through the nodes
    wheel.preventDefault();
    const pixels = wheel.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
    zoom(Math.exp((wheel.deltaY * pixels) / 400), toAxis(wheel.offsetX));
    setView(view.left + ((wheel.deltaX * pixels) / view.width) * view.span, view.span);
  }, { passive: false });

  /** @type {(pointer: PointerEvent) => void} */
  const jump = (pointer) => {
    if (pointer.buttons)
      setView(((pointer.offsetX - GUTTER) / view.width) * axisLength() - view.span / 2, view.span);
  };
  ruler.addEventListener("pointerdown", jump);
  ruler.addEventListener("pointermove", jump);
}

/** @type {() => void} */
function buildToolbar() {
  document.title = byId("title", HTMLHeadingElement).textContent = data.run.title;
  const grade = byId("grade", HTMLSpanElement);
  [grade.textContent, grade.className] = data.run.hasFailed ? ["FAIL", "failed"] : ["ok", ""];
  byId("home", HTMLButtonElement).hidden = !data.run.selected;
  for (const layer of LAYERS) {
    const box = document.createElement("input");
    Object.assign(box, { type: "checkbox", checked: true, name: layer });
    box.addEventListener("change", () => {
      hiddenLayers[box.checked ? "delete" : "add"](layer);
      applyFilters();
    });
    const label = element("label", "", box, layer);
    label.style.color = `var(--${layer})`;
    byId("layers", HTMLSpanElement).append(label);
  }
  for (const plan of data.plans) {
    const task = data.tasks[plan.task - 1];
    planBox.append(new Option(`flow ${plan.flow}${task?.line ? `, line ${task.line}` : ""}`));
  }
}

/** @type {() => void} */
function listenToPage() {
  for (const [id, key] of [["home", "f"], ["whole", "0"], ["theme", "t"], ["keys", "?"]])
    byId(id, HTMLButtonElement).addEventListener("click", KEYS[key]);
  scopeBox.addEventListener("change", applyFilters);
  axisBox.addEventListener("change", applyFilters);
  searchBox.addEventListener("input", runSearch);
  planBox.addEventListener("change", () => {
    const plan = data.plans[planBox.selectedIndex];
    select(eventWithId(plan.event));
    frameSelected();
    showPlan(plan);
  });
  const help = byId("help", HTMLDialogElement);
  help.addEventListener("click", () => help.close());
  document.addEventListener("keydown", onKey);
  document.addEventListener("click", (click) => {
    const link = click.target instanceof Element ? click.target.closest("[data-event]") : null;
    if (!link) return;
    click.preventDefault();
    select(eventWithId(Number(link.getAttribute("data-event"))));
  });
  new ResizeObserver(requestRedraw).observe(scroller);
  const darkness = matchMedia("(prefers-color-scheme: dark)");
  darkness.addEventListener("change", () => setTheme(darkness.matches ? "dark" : "light"));
  setTheme(darkness.matches ? "dark" : "light");
}

buildToolbar();
listenToPage();
listenToLanes();
showAccount();
showEvent(undefined);
applyFilters();
redraw();
goHome();
redraw();
