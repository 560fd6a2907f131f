// Runs before a page's own scripts, and notes where they scroll to. A page that fits its window never moves, so the
// scroll position would not tell.
(() => {
  const MOST_SCROLLS = 100;
  const scrolls = new Set();
  const after = (owner, name, note) => {
    const original = owner[name];
    owner[name] = new Proxy(original, {apply(target, self, given) {
      const result = Reflect.apply(target, self, given);
      note(self, given, result);
      return result;
    }});
    return () => owner[name] = original;
  };
  const note = place => scrolls.size < MOST_SCROLLS && scrolls.add(place);
  after(Element.prototype, "scrollIntoView", element =>
    note(element.id ? "#" + element.id : `${element.localName} ${element.textContent.slice(0, 80)}`));
  for (const name of ["scroll", "scrollTo"]) {
    after(globalThis, name, (_, [options, top = options?.top]) => top > 0 && note(`at ${Math.round(top)}`));
  }

  const decoded = hash => {
    try {
      return decodeURIComponent(hash.slice(1));
    } catch {
      return hash.slice(1);
    }
  };

  // A script that scrolls smoothly prevents the click too, but it looks for the target, and finds none.
  const isButton = (link, name) => {
    let hasMissed = false;
    const noteMiss = (_, [query], found) => hasMissed ||= !(found?.length ?? found)
      && [name, "#" + name, "#" + CSS.escape(name), link.hash].includes(query);
    const undo = ["getElementById", "querySelector", "querySelectorAll"].map(
      lookUp => after(Document.prototype, lookUp, noteMiss));
    const click = new MouseEvent("click", {bubbles: true, cancelable: true, composed: true, view: window});
    link.dispatchEvent(click);
    undo.forEach(restore => restore());
    return click.defaultPrevented && !hasMissed;
  };

  Object.defineProperty(globalThis, Symbol.for("link-harvest.landing"), {
    value: clicks => {
      const visible = selector => [...document.querySelectorAll(selector)].filter(each => each.checkVisibility());
      const landing = {
        url: location.href,
        ids: [...document.querySelectorAll("[id], a[name]")].flatMap(
          each => [each.getAttribute("id"), each.localName === "a" && each.name]).filter(Boolean),
        visible_ids: visible("[id]").map(each => each.getAttribute("id")),
        headings: visible("h1, h2, h3, h4, h5, h6").map(each => each.textContent),
        scrolls: [...scrolls, ...scrollY ? [`at ${Math.round(scrollY)}`] : []],
      };
      const own = [...document.links].filter(link => link.href.split("#")[0] === location.href.split("#")[0]);
      const buttons = clicks.filter(name => {
        const link = own.find(each => decoded(each.hash) === name);
        return link && isButton(link, name);
      });
      return {...landing, buttons};
    },
  });
})();
