"use strict";
// Text from a site only ever becomes a text node, and only a web address becomes a link.
const { origin: siteOrigin, oldOrigin, entries, texts } = JSON.parse(document.getElementById("data").textContent);
const [SECTION, LINE, PAGE, FILE, ANCHOR, CONTEXT, HEADING, HREF, WHERE] = Array(9).keys();
const ENTRIES_AT_ONCE = 100;
const PLACES_AT_ONCE = 20;
const OPEN_AT_FIRST = 3;

const [search, list, statusLine, reset, expand] = ["search", "list", "status", "reset", "expand"].map((id) =>
  document.getElementById(id),
);
const chips = [...document.querySelectorAll(".chip input")];
const choices = Object.fromEntries(
  ["section", "kind", "page"].map((filter) => [filter, [...document.querySelectorAll(`[data-${filter}]`)]]),
);
let chosen = {}; // the pressed button of each filter
let searchable;

function element(name, className, ...children) {
  const made = document.createElement(name);
  if (className) made.className = className;
  made.append(...children.filter(Boolean));
  return made;
}

const number = (n) => n.toLocaleString("en-US");
const counted = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;

function readable(url) {
  // Letters are decoded; spaces, marks and delimiters stay as the address has them.
  return url.replace(/(%[89a-f][0-9a-f])+/gi, (encoded) => {
    try {
      const decoded = decodeURIComponent(encoded);
      return /^[\p{L}\p{N}]+$/u.test(decoded) ? decoded : encoded;
    } catch {
      return encoded;
    }
  });
}

const short = (url, own = siteOrigin) => readable(url.startsWith(`${own}/`) ? url.slice(own.length) : url);
const canOpen = (url) => /^https?:\/\//.test(url) && !/^https?:\/\/[^/]*\.invalid\//.test(url);

function link(url, label = element("code", "", readable(url))) {
  return canOpen(url)
    ? Object.assign(element("a", "", label), { href: url, target: "_blank", rel: "noreferrer" })
    : label;
}

// Where the anchor stands in its sentence: as whole words if it does so anywhere.
function anchorAt(context, anchor) {
  const first = context.indexOf(anchor);
  for (let at = first; at >= 0; at = context.indexOf(anchor, at + 1)) {
    if (!/[\p{L}\p{N}]/u.test(context.charAt(at - 1) + context.charAt(at + anchor.length))) return at;
  }
  return first;
}

function sentence(context, anchor) {
  const at = anchor ? anchorAt(context, anchor) : -1;
  const mark = anchor && element("mark", "", anchor);
  const parts =
    at < 0
      ? [mark, mark && context && " — ", context]
      : [context.slice(0, at), mark, context.slice(at + anchor.length)];
  return parts.some(Boolean) && Object.assign(element("p", "sentence", ...parts), { dir: "auto" });
}

function placeView(place, url) {
  const [page, file, anchor, context, heading, href, where] = place.slice(PAGE).map((index) => texts[index]);
  const line = place[LINE] ? `:${place[LINE]}` : "";
  const source = file ? element("code", "", file + line) : link(page, element("code", "", short(page)));
  const details = [
    !file && line && `line ${place[LINE]}`,
    heading && heading !== context && `under “${heading}”`,
    !["main", "other"].includes(where) && where,
  ];
  const written = href !== short(url) && element("span", "", "written as ", element("code", "", href || '""'));
  const told = details.filter(Boolean).map((detail) => element("bdi", "", detail));
  return element("div", "place", element("p", "where", source, ...told, written), sentence(context, anchor));
}

// Adds the items a batch at a time, so that the page stays quick however many there are.
function inBatches(parent, items, size, view) {
  const more = Object.assign(element("button", "more"), { type: "button" });
  let shown = 0;
  function show(count) {
    const views = items.slice(shown, (shown += count)).map(view);
    more.before(...views);
    more.textContent = `Show more (${number(items.length - shown)} left)`;
    if (shown >= items.length) more.remove();
    return views[0];
  }
  more.addEventListener("click", () => {
    const first = show(Math.min(Math.max(shown, 100), 1000));
    (first.querySelector("summary") ?? Object.assign(first, { tabIndex: -1 })).focus();
  });
  parent.append(more);
  show(size);
}

function facts(entry) {
  const rows = {
    File: entry.file && [[element("code", "", texts[entry.file])]],
    Answers: entry.hops?.map(([status, url]) => [element("code", "", `${status} `), link(texts[url])]),
    "Should be": entry.expected && [[link(texts[entry.expected])]],
  };
  const cells = Object.entries(rows).flatMap(([name, values]) =>
    values ? [element("dt", "", name), ...values.map((parts) => element("dd", "", ...parts))] : [],
  );
  return element("dl", "facts", ...cells);
}

function visits(entry) {
  const offered = [
    [texts[entry.url], "Open the address"],
    [texts[entry.suggestion], "Open the suggestion"],
  ];
  return element("p", "visit", ...offered.filter(([url]) => canOpen(url)).map(([url, label]) => link(url, label)));
}

function entryBody(entry, places) {
  const body = element("div", "body", facts(entry));
  const listed = entry.places?.length ?? 0;
  inBatches(body, places, PLACES_AT_ONCE, (place) => placeView(place, texts[entry.url]));
  if (places.length < listed)
    body.append(element("p", "aside", `The filters hide ${counted(listed - places.length, "place")}.`));
  if (listed < entry.placeCount) {
    const rest = counted(entry.placeCount - listed, "more place");
    body.append(element("p", "aside", `And ${rest}, which --max-occurrences 0 would list.`));
  }
  body.append(visits(entry));
  return body;
}

function entryView({ entry, places, open }) {
  const pages = entry.pageCount > 1 ? ` on ${number(entry.pageCount)} pages` : "";
  const reach = entry.placeCount
    ? counted(entry.placeCount, "place") + pages
    : entry.inbound && `${counted(entry.inbound, "link")} to it`;
  const match = entry.score && ` (${Math.round(entry.score * 100)}% match)`;
  const cure =
    entry.suggestion &&
    element("span", "cure", " Suggested: ", element("code", "", short(texts[entry.suggestion])), match);
  const title = entry.title && element("bdi", "title", texts[entry.title]);
  const what = element(
    "span",
    "what",
    element("code", "", short(texts[entry.url], entry.isOld ? oldOrigin : siteOrigin)),
    title,
    element("small", "", texts[entry.message], cure),
  );
  const badge = Object.assign(element("span", "badge", entry.kind), { title: entry.group });
  const view = element("details", entry.group, element("summary", "", badge, what, element("span", "count", reach)));
  view.fill = () => view.children.length === 1 && view.append(entryBody(entry, places));
  view.addEventListener("toggle", view.fill);
  if (open) setOpen(view, true);
  return view;
}

function setOpen(view, open) {
  if (open) view.fill();
  view.open = open;
}

// An entry matches as a whole, or by some of its places.
function matcher() {
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length)
    searchable ??= texts.map((text) => (text.includes("%") ? `${text} ${readable(text)}` : text).toLowerCase());
  const tests = words.map((word) => ({ word, holds: searchable.map((text) => text.includes(word)) }));
  const section = chosen.section ? Number(chosen.section.dataset.section) : null;
  const page = chosen.page?.dataset.page;
  const kind = chosen.kind?.dataset;
  return (entry) => {
    if (kind && (entry.kind !== kind.kind || entry.group !== kind.group)) return null;
    const own = [
      entry.url,
      entry.message,
      entry.title,
      entry.suggestion,
      entry.file,
      ...(entry.hops ?? []).map((hop) => hop[1]),
    ];
    const unmet = tests.filter(({ word, holds }) => !entry.kind.includes(word) && !own.some((text) => holds[text]));
    if (!unmet.length && !page && (section === null || entry.section === section))
      return { entry, places: entry.places ?? [] };
    const places = (entry.places ?? []).filter(
      (place) =>
        (section === null || place[SECTION] === section) &&
        (!page || texts[place[FILE] || place[PAGE]] === page) &&
        unmet.every(({ holds }) => [PAGE, FILE, ANCHOR, CONTEXT, HEADING, HREF].some((field) => holds[place[field]])),
    );
    return places.length ? { entry, places } : null;
  };
}

function update() {
  const groups = new Set(chips.filter((chip) => chip.checked).map((chip) => chip.value));
  const found = entries.map(matcher()).filter(Boolean);
  const matches = found.filter(({ entry }) => groups.has(entry.group));
  const unticked = search.value && found.length - matches.length;
  for (const match of matches.slice(0, OPEN_AT_FIRST))
    match.open = match.places.length > 0 && (matches.length <= OPEN_AT_FIRST || match.places.length <= 3);
  list.replaceChildren();
  inBatches(list, matches, ENTRIES_AT_ONCE, entryView);
  const pressed = Object.values(chosen).filter(Boolean);
  for (const button of Object.values(choices).flat()) button.setAttribute("aria-pressed", pressed.includes(button));
  const isFiltered = Boolean(
    search.value || pressed.length || chips.some((chip) => chip.checked !== chip.defaultChecked),
  );
  const scope = pressed.map((button) => button.dataset.kind ?? `in ${button.querySelector(".name").textContent}`);
  const told = matches.length
    ? `Showing ${number(matches.length)} of ${number(entries.length)}`
    : isFiltered
      ? "Nothing matches"
      : "Nothing to mend";
  statusLine.textContent = [told, ...scope, unticked && `${number(unticked)} more under an unticked box`]
    .filter(Boolean)
    .join(" · ");
  reset.hidden = !isFiltered;
  expand.hidden = !matches.length;
  expand.textContent = "Expand all";
}

for (const [filter, buttons] of Object.entries(choices)) {
  for (const button of buttons) {
    button.addEventListener("click", () => {
      chosen[filter] = chosen[filter] === button ? null : button;
      if (filter === "kind")
        for (const chip of chips)
          chip.checked = chosen.kind ? chip.value === button.dataset.group : chip.defaultChecked;
      update();
      (list.firstChild?.firstChild ?? statusLine).scrollIntoView({ block: "nearest" });
    });
  }
}
search.addEventListener("input", update);
for (const chip of chips) {
  chip.addEventListener("change", () => {
    chosen.kind = null;
    update();
  });
}
reset.addEventListener("click", () => {
  search.value = "";
  chosen = {};
  for (const chip of chips) chip.checked = chip.defaultChecked;
  update();
  search.focus();
});
expand.addEventListener("click", () => {
  const open = expand.textContent === "Expand all";
  for (const view of list.querySelectorAll("details")) setOpen(view, open);
  expand.textContent = open ? "Collapse all" : "Expand all";
});
document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === search || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  search.focus();
});
document.getElementById("filters").hidden = !entries.length;
update();
