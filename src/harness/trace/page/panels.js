// The account and the selected event. SQL and data only ever become text nodes.

const MOST_LINKS = 60;

/**
 * @param {string} name
 * @param {string} className
 * @param {(Node | string)[]} children
 * @returns {HTMLElement}
 */
function element(name, className, ...children) {
  const made = document.createElement(name);
  made.className = className;
  made.append(...children);
  return made;
}

/** @type {(id: number) => Node | string} */
function linkTo(id) {
  if (!eventWithId(id)) return `#${id}`;
  const link = element("a", "", `#${id}`);
  link.setAttribute("href", `#${id}`);
  link.dataset.event = String(id);
  return link;
}

/** @type {(line: string) => string} */
function classOfLine(line) {
  if (line.startsWith("  - ")) return "expected";
  if (line.startsWith("  + ")) return "actual";
  return /^\S.*:$|^\S+:\d+: /.test(line) ? "heading" : "";
}

/** @type {() => void} */
function showAccount() {
  for (const line of data.run.account.trimEnd().split("\n")) {
    const parts = line.split(/(?<=^  | at | to )#(\d+)/);
    byId("account", HTMLPreElement).append(element("span", classOfLine(line),
      ...parts.map((part, i) => (i % 2 ? linkTo(Number(part)) : part)), "\n"));
  }
}

/** @type {(event: TraceEvent) => string} */
function summarize(event) {
  if (event.kind.name === "message-sent")
    return `n${event.node}→n${fieldOf(event, "to")} ${labelOf(event)}`;
  return describe(event).replace(` flow=${event.flow}`, "");
}

/** @type {(heading: string, related: TraceEvent[]) => HTMLElement[]} */
function listOfEvents(heading, related) {
  const rows = related.slice(0, MOST_LINKS).map((event) => {
    const row = element("div", "link", linkTo(event.id), ` ${clip(summarize(event), 300)}`);
    row.title = clip(describe(event), 1000);
    return row;
  });
  if (related.length > MOST_LINKS) rows.push(element("div", "", `and ${related.length - MOST_LINKS} more`));
  return rows.length ? [element("h3", "", heading), ...rows] : [];
}

/** @type {(event: TraceEvent) => [string, Node | string][]} */
function factsOf(event) {
  const task = event.task;
  /** @type {[string, Node | string][]} */
  const facts = [
    ["says", data.texts[event.row[SAYS]]],
    ["time", formatTime(event.time, 9)],
    ["fiber", data.texts[event.row[FIBER]]],
    ["in flow", fieldOf(event, "flow") ? "" : event.flow],
    [task?.line ? `line ${task.line}` : "serves", task ? task.sql || "a chore of the runner" : ""],
    ["caused by", event.row[CAUSE] ? linkTo(event.row[CAUSE]) : ""],
  ];
  return [...fieldsOf(event), ...facts.filter(([, value]) => value)];
}

/** @type {(event: TraceEvent | undefined) => void} */
function showEvent(event) {
  const panel = byId("event", HTMLDivElement);
  if (!event) {
    panel.replaceChildren("Click an event for its fields and its causes.");
    return;
  }
  const heading = element("strong", "", `#${event.id} n${event.node} ${event.kind.name}`);
  heading.style.color = `var(--${event.kind.layer})`;
  const facts = factsOf(event).map(([name, value]) =>
    element("tr", "", element("th", "", name), element("td", "", value)));
  const causes = view.chain.slice(1).filter((cause) =>
    cause.weight > NOISE && cause.kind.name !== "message-received");
  panel.replaceChildren(heading, element("table", "", ...facts),
    ...listOfEvents("Effects", effectsOf(event)), ...listOfEvents("Causes, latest first", causes));
  panel.scrollTop = 0;
}
