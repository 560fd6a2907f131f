// Runs beside the page's scripts, out of their sight. expansion.py calls it.
globalThis.expansion ??= (() => {
  const MOST_STEPS = 200; // of one round, each most of a window high
  const MOST_ROW_LINKS = 12;
  const seen = new Set(); // the key of every link so far
  const rows = []; // in the order in which they appeared: a copy, the ancestors, and the keys that were new in it

  // Our interception refuses these too, but the page would take a refusal for a failure.
  let refused = false;
  function refuse(event) {
    refused ||= !event.destination?.sameDocument;
    event.preventDefault();
  }
  addEventListener("submit", (event) => (refuse(event), event.stopImmediatePropagation()), true);
  globalThis.navigation?.addEventListener("navigate", refuse);

  function all(selector, scope = document) {
    const found = [...scope.querySelectorAll(selector)];
    for (const host of scope.querySelectorAll("*")) if (host.shadowRoot) found.push(...all(selector, host.shadowRoot));
    return found;
  }
  const LINK = "a[href], area[href]";
  const keyOf = (link) => `${link.getAttribute("href")}\n${link.textContent.trim()}`;
  const linksIn = (row) => (row.matches(LINK) ? [row] : [...row.querySelectorAll(LINK)]);

  // The list item, table row or card that holds a link, so that a restored link keeps its context.
  function rowOf(link) {
    let row = link;
    while (row.parentElement && row.parentElement !== document.body) {
      const isBlock = !getComputedStyle(row).display.startsWith("inline") && !row.matches("td, th");
      const neighbours = [row.previousElementSibling, row.nextElementSibling];
      const repeats = neighbours.some((other) => other?.tagName === row.tagName && linksIn(other).length);
      if (row.matches("li, tr, article, [role=row], [role=listitem]") || (isBlock && repeats)) break;
      if (linksIn(row.parentElement).length > MOST_ROW_LINKS) break;
      row = row.parentElement;
    }
    return row;
  }

  function collect() {
    for (const link of all(LINK)) {
      if (seen.has(keyOf(link))) continue;
      const row = rowOf(link);
      const keys = linksIn(row).map(keyOf).filter((key) => !seen.has(key));
      for (const key of [...keys, keyOf(link)]) seen.add(key);
      const ancestors = [];
      for (let node = row.parentNode; node; node = node.parentNode ?? node.host) ancestors.push(node);
      // In a document with no window, the copy runs no script and loads nothing.
      rows.push({ copy: inert.importNode(row, true), ancestors, keys });
    }
    return seen.size;
  }
  const inert = document.implementation.createHTMLDocument();

  // Two frames, since scroll handlers and observers run in the first, and draw by the second.
  const drawn = () =>
    new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(() => setTimeout(resolve, 10))));

  // Goes down to where each scrolling element ends now, in steps, since a virtual list draws only what is in view.
  async function scroll() {
    const scrolls = (element) =>
      element.scrollHeight > element.clientHeight &&
      element.clientHeight > 0 &&
      /auto|scroll/.test(getComputedStyle(element).overflowY);
    const elements = new Set([document.scrollingElement, ...all("*").filter(scrolls)].filter(Boolean));
    let moving = [...elements].map((element) => ({ element, end: element.scrollHeight - element.clientHeight }));
    // One that is at its end already would send no event.
    for (const { element, end } of moving) {
      if (end - element.scrollTop < 1) (element === document.scrollingElement ? document : element)
        .dispatchEvent(new Event("scroll", { bubbles: element === document.scrollingElement }));
    }
    for (let step = 0; moving.length && step < MOST_STEPS; step++) {
      moving = moving.filter(({ element, end }) => {
        const before = element.scrollTop;
        element.scrollBy({ top: Math.max(0.8 * element.clientHeight, 1), behavior: "instant" });
        return element.scrollTop > before && element.scrollTop < end - 1;
      });
      await drawn();
      collect();
    }
    return moving.length > 0;
  }

  // Each goes back into its list, before the first row that appeared after it and is still there.
  function restoreRemovedLinks() {
    collect();
    const present = new Map(all(LINK).map((link) => [keyOf(link), link]));
    const following = new Map(); // by list
    for (const { copy, ancestors, keys } of rows.splice(0).reverse()) {
      const list = ancestors.find((node) => node.isConnected);
      const missing = new Set(keys.filter((key) => !present.has(key)));
      let row = copy;
      if (missing.size) {
        for (const link of copy.querySelectorAll(LINK)) if (!missing.has(keyOf(link))) link.removeAttribute("href");
        const parent = list === document || list === document.documentElement ? document.body : list;
        const next = following.get(list);
        parent.insertBefore(copy, next?.parentNode === parent ? next : null);
      } else {
        row = present.get(keys[0]);
        while (row && row.parentNode !== list) row = row.parentNode;
      }
      if (row) following.set(list, row);
    }
  }

  return { collect, scroll, restoreRemovedLinks, hasRefused: () => refused };
})();
expansion.collect();
