// The run that the page shows, as page.c writes it, and what follows from it.
"use strict";

/**
 * Numbers: id, time, node, kind, weight, cause, where the causes rejoin its task, task, and then
 * positions in `texts`: flow, fiber, what a message says, and each field's value.
 * @typedef {number[]} EventRow
 * @typedef {{name: string, layer: string, fields: string[]}} Kind
 * @typedef {{line: number, sql: string, isStatement: boolean, first: number, last: number}} Task
 * @typedef {{kind: string, title: string, node: number, row: number, first: number, last: number,
 *            from: number, to: number}} Bar
 * @typedef {{id: number, node: number, text: string, fate: string, event: number}} Processor
 * @typedef {{id: number, from: number, to: number, rows: string, trouble?: string,
 *            event: number}} Stream
 * @typedef {{flow: string, gateway: number, event: number, task: number, processors: Processor[],
 *            streams: Stream[]}} Plan
 * @typedef {{title: string, account: string, hasFailed: boolean, nodeCount: number,
 *            eventCount: number, selected: number, plan: number}} Run
 * @typedef {{run: Run, tasks: Task[], bars: Bar[], plans: Plan[], events: EventRow[],
 *            kinds: Kind[], texts: string[]}} PageData
 */

/**
 * @typedef {object} TraceEvent
 * @property {number} id
 * @property {number} time in nanoseconds
 * @property {number} node
 * @property {Kind} kind
 * @property {number} weight
 * @property {Task | undefined} task that it serves
 * @property {string} flow that it serves, or empty
 * @property {EventRow} row
 * @property {number} x on the axis, or NaN while it is hidden
 */

const [ID, TIME, NODE, KIND, WEIGHT, CAUSE, REJOINING, TASK, FLOW, FIBER, SAYS, FIRST_FIELD] =
  Array(12).keys();
const [NOISE, NOTABLE] = [0, 3];
const LAYERS = ["sql", "flow", "range", "raft", "disk", "network", "fault"];
const MOST_CAUSES = 2000;

/**
 * @template {Element} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
function byId(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page has no ${id}`);
  return found;
}

/** @type {PageData} */
const data = JSON.parse(byId("data", HTMLScriptElement).text);

/** @type {TraceEvent[]} */
const events = data.events.map((row) => ({
  id: row[ID],
  time: row[TIME],
  node: row[NODE],
  kind: data.kinds[row[KIND]],
  weight: row[WEIGHT],
  task: row[TASK] ? data.tasks[row[TASK] - 1] : undefined,
  flow: data.texts[row[FLOW]],
  row,
  x: NaN,
}));

/**
 * The position of the first item that is not before the one sought.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => boolean} isBefore
 * @returns {number}
 */
function bisect(items, isBefore) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (isBefore(items[middle])) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** @type {(id: number) => TraceEvent | undefined} */
function eventWithId(id) {
  const found = events[bisect(events, (event) => event.id < id)];
  return found?.id === id ? found : undefined;
}

/** @type {(event: TraceEvent) => [string, string][]} */
function fieldsOf(event) {
  return event.kind.fields.map((name, i) => [name, data.texts[event.row[FIRST_FIELD + i]]]);
}

/** @type {(event: TraceEvent, name: string) => string} */
function fieldOf(event, name) {
  const position = event.kind.fields.indexOf(name);
  return position < 0 ? "" : data.texts[event.row[FIRST_FIELD + position]];
}

/** @type {(event: TraceEvent) => string} */
function describe(event) {
  const fields = fieldsOf(event).map(([name, value]) => ` ${name}=${value}`).join("");
  const says = data.texts[event.row[SAYS]];
  return `n${event.node} ${event.kind.name}${fields}${says ? `: ${says}` : ""}`;
}

/** @type {(event: TraceEvent) => string} */
function labelOf(event) {
  if (event.kind.name === "message-sent")
    return `${fieldOf(event, "method")} ${data.texts[event.row[SAYS]]}`.trim();
  if (event.kind.name === "fault-fired") return fieldOf(event, "point");
  return event.kind.name === "message-received" ? "" : event.kind.name;
}

/**
 * Latest first, as causes.c finds them: another's work is followed back to where the task waited.
 * @type {(end: TraceEvent) => TraceEvent[]}
 */
function causesOf(end) {
  const chain = [];
  let rejoining = 0;
  /** @type {TraceEvent | undefined} */
  let event = end;
  while (event && chain.length < MOST_CAUSES) {
    chain.push(event);
    if (event.id === end.task?.first) break;
    if (end.task && event.task === end.task) rejoining = event.row[REJOINING];
    event = eventWithId(Math.max(event.row[CAUSE], rejoining));
  }
  return chain;
}

/** @type {(cause: TraceEvent) => TraceEvent[]} */
function effectsOf(cause) {
  return events.filter((event) => event.row[CAUSE] === cause.id);
}

/** @type {{sent: TraceEvent, received: TraceEvent}[]} */
const messages = [];
for (const received of events) {
  const sent = received.kind.name === "message-received" && eventWithId(received.row[CAUSE]);
  if (sent) messages.push({ sent, received });
}

/** @type {string[] | undefined} */
let searchTexts;

/**
 * The events that have every word of the query, in any case.
 * @type {(query: string) => TraceEvent[]}
 */
function search(query) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length === 0) return [];
  const texts = (searchTexts = searchTexts ??
    events.map((event) => `#${event.id} ${describe(event)}`.toLowerCase()));
  const wanted = words.map((word) => (/^#\d+$/.test(word) ? `${word} ` : word));
  return events.filter((_, i) => wanted.every((word) => texts[i].includes(word)));
}

/** @type {(nanoseconds: number) => string} */
function formatDuration(nanoseconds) {
  const [size, unit] = nanoseconds >= 1e9 ? [1e9, "s"] : nanoseconds >= 1e6 ? [1e6, "ms"] : [1e3, "µs"];
  return `${Number((nanoseconds / size).toPrecision(3))} ${unit}`;
}

/** @type {(nanoseconds: number, digits: number) => string} */
function formatTime(nanoseconds, digits) {
  return `${(nanoseconds / 1e9).toFixed(digits)}s`;
}
