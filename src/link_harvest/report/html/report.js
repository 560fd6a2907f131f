"use strict";
// Text from a site only ever becomes a text node, and only a web URL becomes a link.
const data = JSON.parse(document.getElementById("data").textContent);
const { origin: siteOrigin, oldOrigin, entries, pages } = data;
const table = data.table.map(([page, ...cells]) => Object.assign(cells, { page }));
const [PAGE, LINE, LABEL, ANCHOR, CONTEXT, HEADING, HREF, WHERE, REPLACEMENT] = Array(9).keys(); // of a place
const [PAGE_LABEL, PAGE_URL, PAGE_SECTION] = Array(3).keys();
const PROBLEMS_COLUMN = 5;
const CHANGE_COLUMN = 8;
const ROWS_AT_ONCE = 100;
const PLACES_AT_ONCE = 20;
const OPEN_AT_FIRST = 3;
const ROOM_FOR_ROWS = 100; // pixels

const byId = (id) => document.getElementById(id);
const all = (selector) => [...document.querySelectorAll(selector)];
const [search, list, statusLine, reset, expand, copy] = ["search", "list", "status", "reset", "expand", "copy"].map(byId);
const tabs = all("[role=tab]");
const groupBoxes = all("[name=group]");
const DEFAULT_GROUPS = groupBoxes.filter((box) => box.defaultChecked).map((box) => box.value);

// The filters, which the URL's fragment holds: q, show, kind, section, page, role, suggested, tab and sort.
// They name things and never number them, so that they mean the same in tomorrow's report.
let state;
let words = [];
let tests = []; // for each word
let matches = [];
let isExpanded = false;

function element(name, className, ...children) {
  const made = document.createElement(name);
  if (className) made.className = className;
  made.append(...children.filter(Boolean));
  return made;
}

const number = (n) => n.toLocaleString("en-US");
const counted = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;

function readable(url) {
  // Letters are decoded; spaces, marks and delimiters stay as the URL has them.
  return url.replace(/(%[89a-f][0-9a-f])+/gi, (encoded) => {
    try {
      const decoded = decodeURIComponent(encoded);
      return /^[\p{L}\p{N}]+$/u.test(decoded) ? decoded : encoded;
    } catch {
      return encoded;
    }
  });
}

const texts = data.texts.map((text) => (text.includes("%") ? readable(text) : text));
let lowerTexts;

// The text, with the search's words marked.
function marked(text) {
  if (!words.length || !text) return [text];
  const pattern = new RegExp(`(${words.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|")})`, "i");
  return text.split(pattern).map((part, index) => (index % 2 ? element("mark", "match", part) : part));
}

const code = (text) => element("code", "", ...marked(text));
const joined = (parts) => parts.filter(Boolean).flatMap((part, index) => (index ? [" · ", part] : [part]));
const whole = (url, origin = siteOrigin) => (url.startsWith("/") ? origin + url : url);
const canOpen = (url) => /^https?:\/\//.test(url) && !/^https?:\/\/[^/]*\.invalid\//.test(url);

function link(url, label) {
  return canOpen(url)
    ? Object.assign(element("a", "", label), { href: url, target: "_blank", rel: "noreferrer" })
    : label;
}

const urlView = (index) => link(whole(data.texts[index]), code(texts[index]));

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
  const mark = anchor && element("mark", "", ...marked(anchor));
  const parts =
    at < 0
      ? [mark, mark && context && " — ", ...marked(context)]
      : [...marked(context.slice(0, at)), mark, ...marked(context.slice(at + anchor.length))];
  return parts.some(Boolean) && Object.assign(element("p", "sentence", ...parts), { dir: "auto" });
}

const placeLabel = (place) => texts[place[LABEL]] + (place[LINE] ? `:${place[LINE]}` : "");

// The words of a search, less what the terminal or the address bar has around a path.
function wordsOf(query) {
  let text = ` ${readable(query).toLowerCase().replaceAll('"', " ")}`;
  for (const origin of [siteOrigin, oldOrigin]) text = text.replaceAll(` ${origin}/`, " /");
  for (const folder of ["./", data.folder.toLowerCase()]) text = text.replaceAll(` ${folder}`, " ");
  return text.replace(/(\s\/\S*) line (\d+)/g, "$1:$2").split(/\s+/).filter(Boolean);
}

// Tests places for a word. `a.html:42` is that line of that file or, if there is none, of any that ends in `/a.html`.
function locationTest(word) {
  const [, path, line] = word.match(/^(.*):(\d+)$/) ?? [];
  if (!line) return () => false;
  const isWhole = pages.some((page) => lowerTexts[page[PAGE_LABEL]] === path);
  const fits = (name) => !path || name === path || (!isWhole && name.endsWith(`/${path}`));
  return (place) => place[LINE] === Number(line) && [place[LABEL], pages[place[PAGE]][PAGE_URL]].some((name) => fits(lowerTexts[name]));
}

function locationView(place) {
  // The line number stays whole, and with the last character before it.
  const label = placeLabel(place);
  const isMatch = tests.some(({ isAt }) => isAt(place));
  const cut = place[LINE] ? label.lastIndexOf(":") : label.length;
  const parts = [label.slice(0, cut), label.slice(cut)].map(isMatch ? (part) => [part] : marked);
  const view = element("code", "", ...parts[0], place[LINE] && element("span", "line", ...parts[1]));
  const url = pages[place[PAGE]][PAGE_URL];
  const shown = isMatch ? element("mark", "match", view) : view;
  return url && url === place[LABEL] ? link(whole(data.texts[url]), shown) : shown;
}

function placeView(place, entry) {
  if (place.count) {
    const count = counted(place.count, "place");
    return element("div", "place", element("p", "where", ...joined([locationView(place), count])));
  }
  const [anchor, context, heading, href, where, replacement] = place.slice(ANCHOR).map((index) => texts[index]);
  const details = [
    locationView(place),
    heading && element("bdi", "", "under “", ...marked(heading), "”"),
    where && element("bdi", "", ...marked(where)),
    href && href !== texts[entry.url] && element("span", "", "written as ", code(href)),
    replacement && element("span", "fix", "write ", code(replacement)),
  ];
  return element("div", "place", element("p", "where", ...joined(details)), sentence(context, anchor));
}

// All of an entry's places. Past a limit only the page and the line are known, so one stands for a line's.
function placesOf(entry) {
  if (!entry.allPlaces) {
    entry.allPlaces = [...(entry.places ?? [])];
    for (let at = 0; at < (entry.unlisted?.length ?? 0); at += 3) {
      const [page, line, count] = entry.unlisted.slice(at, at + 3);
      const place = [page, line, pages[page][PAGE_LABEL]];
      entry.allPlaces.push(Object.assign(place, { count }));
    }
  }
  return entry.allPlaces;
}

const placeCount = (places) => places.reduce((sum, place) => sum + (place.count ?? 1), 0);

// Adds the items a batch at a time, so that the page stays quick however many there are.
function inBatches(parent, items, size, view, holder = parent) {
  const more = Object.assign(element("button", "more"), { type: "button" });
  let shown = 0;
  function show(count) {
    const views = items.slice(shown, (shown += count)).map(view);
    if (holder === parent) more.before(...views);
    else parent.append(...views);
    more.textContent = `Show more (${number(items.length - shown)} left)`;
    if (shown >= items.length) more.remove();
    return views[0];
  }
  more.addEventListener("click", () => {
    const first = show(Math.min(Math.max(shown, 100), 1000));
    (first.querySelector("summary") ?? Object.assign(first, { tabIndex: -1 })).focus();
  });
  holder.append(more);
  show(size);
}

function facts(entry) {
  const rows = [
    ...(entry.file ? [["File", code(texts[entry.file])]] : []),
    ...(entry.hops ?? []).map(([status, url]) => ["Responses", element("code", "", `${status} `), urlView(url)]),
    ...(entry.expected ? [["Should be", urlView(entry.expected)]] : []),
    ...(entry.details ?? []).map(([name, text]) => [name, ...marked(texts[text])]),
  ];
  const cells = rows.flatMap(([name, ...parts], index) => [
    name !== rows[index - 1]?.[0] && element("dt", "", name),
    element("dd", "", ...parts),
  ]);
  return element("dl", "facts", ...cells);
}

const urlOf = (entry) => whole(data.texts[entry.url], entry.isOld ? oldOrigin : siteOrigin);

function entryBody(entry, places) {
  const body = element("div", "body", facts(entry));
  inBatches(body, places, PLACES_AT_ONCE, (place) => placeView(place, entry));
  const hidden = placeCount(placesOf(entry)) - placeCount(places);
  const unknown = (entry.placeCount ?? 0) - placeCount(placesOf(entry));
  const asides = [
    hidden && `The filters hide ${counted(hidden, "place")}.`,
    unknown > 0 && `And ${counted(unknown, "more place")}.`,
    places.some((place) => place.count) && "Places past --max-occurrences, or past the report's size limit, have no text.",
  ].filter(Boolean);
  if (asides.length) body.append(element("p", "aside", asides.join(" ")));
  const offered = [
    [urlOf(entry), "Open the URL"],
    [whole(data.texts[entry.suggestion ?? 0]), "Open the suggestion"],
  ].filter(([url]) => !entry.isFile && canOpen(url));
  body.append(element("p", "visit", ...offered.map(([url, label]) => link(url, label))));
  return body;
}

// The parts are separated in the text itself, so that a copied row reads well.
function entryView({ entry, places, open }) {
  const spread = entry.pageCount > 1 ? ` on ${number(entry.pageCount)} pages` : "";
  const reach = [
    entry.visits !== undefined && counted(entry.visits, "visit"),
    entry.placeCount ? counted(entry.placeCount, "place") + spread : entry.inbound && `${counted(entry.inbound, "link")} to it`,
  ];
  const score = entry.score && ` (${Math.round(entry.score * 100)}% match)`;
  const fix = entry.suggestion && element("span", "fix", " Suggested: ", code(texts[entry.suggestion]), score);
  const about = [entry.role !== "page" && entry.role, texts[entry.title]].filter(Boolean).join(" · ");
  const what = element(
    "span",
    "what",
    code(texts[entry.url]),
    about && element("span", "title", " · ", element("bdi", "", ...marked(about))),
    " ",
    element("small", "", ...marked(texts[entry.message]), fix),
  );
  const badge = Object.assign(element("span", "badge", ...marked(entry.kind)), { title: entry.group });
  const summary = element("summary", "", badge, " ", what, " ", element("span", "count", ...joined(reach)));
  // The click that ends a selection by dragging should not open the row.
  summary.addEventListener("click", (event) => {
    const selection = getSelection();
    if (event.detail && !selection.isCollapsed && selection.containsNode(summary, true)) event.preventDefault();
  });
  const view = element("details", entry.group, summary);
  view.fill = () => view.children.length === 1 && view.append(entryBody(entry, places));
  view.addEventListener("toggle", view.fill);
  if (open || isExpanded) setOpen(view, true);
  return view;
}

function setOpen(view, open) {
  if (open) view.fill();
  view.open = open;
}

// Whether a page, given by its index, passes the filter by section and the one by page.
function pageTests() {
  const section = Number(document.querySelector("[data-section][aria-pressed=true]")?.dataset.index);
  const page = state.get("page");
  return [
    (index) => !state.has("section") || pages[index]?.[PAGE_SECTION] === section,
    (index) => page === null || data.texts[pages[index]?.[PAGE_URL]] === page,
  ];
}

function scope() {
  const page = state.has("page") && pages.find((each) => data.texts[each[PAGE_URL]] === state.get("page"));
  const name = state.get("section") ?? (page ? texts[page[PAGE_LABEL]] : state.get("page"));
  return name && `in ${name}`;
}

// An entry matches as a whole, or by some of its places.
function matcher() {
  const [isInSection, isThePage] = pageTests();
  const isChosen = (index) => isInSection(index) && isThePage(index);
  const fields = [LABEL, ANCHOR, CONTEXT, HEADING, HREF, WHERE, REPLACEMENT];
  return (entry) => {
    if (state.has("kind") && state.get("kind") !== `${entry.group}.${entry.kind}`) return null;
    if (state.has("role") && state.get("role") !== entry.role) return null;
    if (state.has("suggested") && !entry.suggestion) return null;
    const inSummary = [entry.url, entry.message, entry.title, entry.suggestion];
    const inBody = [entry.file, entry.expected, ...[...(entry.hops ?? []), ...(entry.details ?? [])].map((pair) => pair[1])];
    const names = entry.role === "page" ? [entry.kind] : [entry.kind, entry.role ?? ""];
    const beyondSummary = tests.filter(
      ({ word, holds }) => !names.some((name) => name.includes(word)) && !inSummary.some((text) => holds[text]),
    );
    const unmet = beyondSummary.filter(({ holds }) => !inBody.some((text) => holds[text]));
    const open = beyondSummary.length > 0; // so that the match can be seen
    if (!unmet.length && isInSection(entry.page) && isThePage(entry.landing ?? entry.page)) return { entry, places: placesOf(entry), open };
    const places = placesOf(entry).filter(
      (place) =>
        isChosen(place[PAGE]) &&
        unmet.every(
          ({ word, holds, isAt }) =>
            fields.some((field) => holds[place[field]]) ||
            holds[pages[place[PAGE]][PAGE_URL]] ||
            (place[LINE] && word === `${place[LINE]}`) ||
            isAt(place),
        ),
    );
    return places.length ? { entry, places, open } : null;
  };
}

function described(found) {
  const size = (isFine) => found.reduce((sum, { entry }) => sum + ((entry.group === "fine") === isFine ? (entry.size ?? 1) : 0), 0);
  const parts = [size(false) && counted(size(false), "problem"), size(true) && `${counted(size(true), "URL")} with no problem`];
  return parts.filter(Boolean).join(" and ");
}

// Pages come first. Listings, feeds, files and duplicates are folded, unless the reader is looking for something.
function drawEntries() {
  const isSought = words.length || state.has("role") || state.has("page");
  const byRole = new Map([["page", []]]);
  for (const match of matches) {
    const role = isSought ? "page" : (match.entry.role ?? "page");
    if (!byRole.has(role)) byRole.set(role, []);
    byRole.get(role).push(match);
  }
  list.replaceChildren();
  for (const [role, found] of byRole) {
    if (role === "page" || matches.length <= PLACES_AT_ONCE) {
      inBatches(list, found, ROWS_AT_ONCE, entryView);
      continue;
    }
    const label = `Show ${role === "duplicate" ? "duplicate URLs" : `${role}s`}: ${described(found)}`;
    const fold = Object.assign(element("button", "more", label), { type: "button" });
    fold.addEventListener("click", () => {
      const part = element("div", "role");
      inBatches(part, found, ROWS_AT_ONCE, entryView);
      fold.replaceWith(part);
      part.querySelector("summary").focus();
    });
    list.append(fold);
  }
}

function showProblems(groups, isFiltered) {
  const found = entries.map(matcher()).filter(Boolean);
  matches = found.filter(({ entry }) => groups.includes(entry.group));
  for (const match of matches.slice(0, OPEN_AT_FIRST))
    match.open ||= match.places.length > 0 && (matches.length <= OPEN_AT_FIRST || match.places.length <= 3);
  drawEntries();
  const unticked = words.length && found.length - matches.length;
  const unsearched = words.length && entries.reduce((sum, entry) => sum + (entry.placeCount ?? 0) - (entry.places?.length ?? 0), 0);
  return [
    matches.length ? `Showing ${described(matches)}` : isFiltered ? "Nothing matches" : "Nothing to fix",
    state.get("kind")?.split(".")[1],
    scope(),
    unticked && `${number(unticked)} more under an unticked box`,
    unsearched && `${counted(unsearched, "place")} searched by page and line only, not by text`,
  ];
}

function problemsButton(row) {
  const button = Object.assign(element("button", "", counted(row[PROBLEMS_COLUMN], "problem")), { type: "button" });
  button.addEventListener("click", () => {
    change({ ...cleared(), tab: null, page: data.texts[pages[row.page][PAGE_URL]] });
    byId("problems").focus();
  });
  return button;
}

function pageRow(row) {
  const cells = all("th").map((_, column) => {
    const value = row[column];
    if (column === 0) return [link(whole(value), code(readable(value)))];
    if (column === PROBLEMS_COLUMN && value) return [problemsButton(row)];
    if (column === CHANGE_COLUMN && value) return [`${value > 0 ? "+" : "−"}${number(Math.abs(value))}`];
    return typeof value === "number" ? [number(value)] : marked(value ?? (column === 1 ? "" : "–"));
  });
  return element("tr", "", ...cells.map((parts) => element("td", "", ...parts)));
}

function showPages() {
  const holds = (row, word) =>
    [readable(row[0]), texts[pages[row.page][PAGE_LABEL]], row[1], row[4]].join("\n").toLowerCase().includes(word);
  const filters = pageTests();
  const rows = table.filter((row) => filters.every((passes) => passes(row.page)) && words.every((word) => holds(row, word)));
  const sort = Number(state.get("sort")); // a column from 1, negative for descending
  const column = Math.abs(sort) - 1;
  const key = (row) => row[column]?.toLowerCase?.() ?? row[column];
  const isEmpty = (row) => (row[column] ?? "") === "";
  if (sort) rows.sort((a, b) => isEmpty(a) - isEmpty(b) || Math.sign(sort) * ((key(a) > key(b)) - (key(a) < key(b))));
  all("th").forEach((cell, index) => (cell.ariaSort = index !== column ? null : sort > 0 ? "ascending" : "descending"));
  const body = document.querySelector("tbody");
  body.replaceChildren();
  byId("table").querySelector(".more")?.remove();
  inBatches(body, rows, ROWS_AT_ONCE, pageRow, byId("table"));
  return [rows.length ? `Showing ${number(rows.length)} of ${counted(table.length, "page")}` : "Nothing matches", scope()];
}

const activeFilters = () => [...state.keys()].filter((name) => name !== "tab" && name !== "sort");
const cleared = () => Object.fromEntries(activeFilters().map((name) => [name, null]));

function update() {
  const isPages = state.get("tab") === "pages";
  const groups = state.get("show")?.split(",") ?? DEFAULT_GROUPS;
  const isFiltered = activeFilters().length > 0;
  words = wordsOf(state.get("q") ?? "");
  if (words.length) lowerTexts ??= texts.map((text) => text.toLowerCase());
  tests = words.map((word) => ({ word, holds: lowerTexts.map((text) => text.includes(word)), isAt: locationTest(word) }));
  if (search.value !== (state.get("q") ?? "")) search.value = state.get("q") ?? "";
  for (const box of groupBoxes) box.checked = groups.includes(box.value);
  byId("suggested").checked = state.has("suggested");
  byId("role").value = state.get("role") ?? "";
  for (const name of ["section", "kind", "page"])
    for (const button of all(`[data-${name}]`)) button.setAttribute("aria-pressed", state.get(name) === button.dataset[name]);
  for (const tab of tabs) {
    const isSelected = (tab.dataset.tab === "pages") === isPages;
    tab.setAttribute("aria-selected", isSelected);
    tab.tabIndex = isSelected ? 0 : -1;
  }
  for (const part of [list, ...all(".chip")]) part.hidden = isPages;
  byId("table").hidden = !isPages;
  byId("csv").hidden = true;
  statusLine.textContent = (isPages ? showPages() : showProblems(groups, isFiltered)).filter(Boolean).join(" · ");
  reset.hidden = !isFiltered;
  expand.hidden = isPages || !matches.length;
  copy.hidden = expand.hidden;
  copy.textContent = `Copy ${counted(matches.length, "row")} as CSV`;
}

// A null or empty value removes its filter. Back undoes each step.
function change(filters, isStep = true) {
  const before = `${state}`;
  for (const [name, value] of Object.entries(filters)) value ? state.set(name, value) : state.delete(name);
  try {
    history[isStep && `${state}` !== before ? "pushState" : "replaceState"](null, "", state.size ? `#${state}` : location.href.split("#")[0]);
  } catch {
    // A sandboxed viewer has no history to write to.
  }
  update();
}

function readFragment() {
  const isSkipLink = location.hash === "#problems";
  state = isSkipLink ? (state ?? new URLSearchParams()) : new URLSearchParams(location.hash.slice(1));
  if (isSkipLink) change({});
  else update();
}

function showing(groups) {
  const ticked = groupBoxes.map((box) => box.value).filter((group) => groups.includes(group));
  return ticked.join() === DEFAULT_GROUPS.join() ? null : ticked.join() || "none";
}
const tickedGroups = () => groupBoxes.filter((box) => box.checked).map((box) => box.value);

for (const name of ["section", "kind", "page"]) {
  for (const button of all(`[data-${name}]`)) {
    button.addEventListener("click", () => {
      const value = state.get(name) === button.dataset[name] ? null : button.dataset[name];
      // A page replaces a section and a section a page. A kind brings its own box with it, and takes it away again.
      const group = button.dataset.kind?.split(".")[0];
      const groups = value ? [...tickedGroups(), group] : tickedGroups().filter((each) => each !== group || DEFAULT_GROUPS.includes(each));
      change({ ...(group ? { show: showing(groups) } : { section: null, page: null }), [name]: value, ...(name === "section" ? {} : { tab: null }) });
      if (value && statusLine.getBoundingClientRect().bottom + ROOM_FOR_ROWS > innerHeight) byId("problems").scrollIntoView();
    });
  }
}
search.addEventListener("input", () => change({ q: search.value }, !state.has("q")));
for (const box of groupBoxes) box.addEventListener("change", () => change({ show: showing(tickedGroups()) }));
byId("suggested").addEventListener("change", (event) => change({ suggested: event.target.checked && "1" }));
byId("role").addEventListener("change", (event) => change({ role: event.target.value }));
for (const tab of tabs) {
  tab.addEventListener("click", () => change({ tab: tab.dataset.tab }));
  tab.addEventListener("keydown", (event) => {
    const other = tabs.find((each) => each !== tab);
    const next = { ArrowLeft: other, ArrowRight: other, Home: tabs[0], End: tabs[1] }[event.key];
    if (!next || next.hidden || event.altKey || event.metaKey) return;
    event.preventDefault();
    next.focus();
    next.click();
  });
}
all("th button").forEach((button, index) =>
  button.addEventListener("click", () => change({ sort: state.get("sort") === `${index + 1}` ? -index - 1 : index + 1 })),
);
reset.addEventListener("click", () => {
  change(cleared());
  search.focus();
});
expand.addEventListener("click", () => {
  isExpanded = !isExpanded;
  for (const view of list.querySelectorAll("details")) setOpen(view, isExpanded);
  expand.textContent = isExpanded ? "Collapse all" : "Expand all";
});
copy.addEventListener("click", async () => {
  // As in the CSV output, no cell may start a formula.
  const cell = (text) => text.replace(/^[=+\-@]/, "'$&").replace(/^.*[",].*$/, (all) => `"${all.replaceAll('"', '""')}"`);
  const rows = matches.map(({ entry }) =>
    [cell(data.texts[entry.url]), cell(data.texts[entry.suggestion ?? 0]), entry.score, entry.visits, entry.kind].join(),
  );
  const csv = ["from,to,score,visits,kind", ...rows, ""].join("\n");
  try {
    await navigator.clipboard.writeText(csv);
    copy.textContent = `Copied ${counted(rows.length, "row")}`;
  } catch {
    Object.assign(byId("csv"), { value: csv, hidden: false }).select(); // the viewer allows no clipboard
  }
});
document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === search || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  search.focus();
});
addEventListener("hashchange", readFragment);
byId("filters").hidden = !entries.length && !table.length;
document.querySelector("[data-tab=pages]").hidden = !table.length;
readFragment();
