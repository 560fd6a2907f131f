// Runs before a page's own scripts, and notes what they schedule. It tells when none of them is going to run again soon,
// so that waiting for a quiet network would change nothing. In doubt, it says that one may.
(() => {
  const MESSAGE_MS = 50;
  const now = performance.now.bind(performance);
  const timers = new Map(), frames = new Map(), idleCalls = new Map(); // by id, the time at which each is due
  let lastMessage = -Infinity;
  let unpredictable = false;

  // A proxy keeps the name, the length and the native look of what it stands for.
  const around = (owner, name, apply) => {
    if (owner?.[name]) owner[name] = new Proxy(owner[name], {apply});
  };
  const beforeUse = (owner, name, note) => {
    const noting = trap => (...use) => (note(), Reflect[trap](...use));
    if (owner?.[name]) owner[name] = new Proxy(owner[name], {apply: noting("apply"), construct: noting("construct")});
  };

  for (const [start, cancel, due] of [
    ["setTimeout", "clearTimeout", timers],
    ["setInterval", "clearInterval", timers],
    ["requestAnimationFrame", "cancelAnimationFrame", frames],
    ["requestIdleCallback", "cancelIdleCallback", idleCalls],
  ]) {
    around(globalThis, start, (schedule, self, given) => {
      const [callback, ...rest] = given;
      if (typeof callback !== "function") {
        unpredictable = true;
        return Reflect.apply(schedule, self, given);
      }
      const delay = due === timers ? rest[0] | 0 : 0;
      const id = Reflect.apply(schedule, self, [function (...values) {
        if (start === "setInterval") due.set(id, now() + delay);
        else due.delete(id);
        return Reflect.apply(callback, this, values);
      }, ...rest]);
      due.set(id, now() + delay);
      return id;
    });
    around(globalThis, cancel, (clear, self, given) => (due.delete(given[0]), Reflect.apply(clear, self, given)));
  }

  // Frameworks split long work into tasks by sending themselves messages.
  for (const owner of [globalThis, MessagePort.prototype, BroadcastChannel.prototype]) {
    beforeUse(owner, "postMessage", () => lastMessage = now());
  }

  // These call back at a time that the page cannot know.
  for (const [owner, names] of [
    [globalThis, "fetch WebSocket WebSocketStream WebTransport EventSource RTCPeerConnection"],
    [XMLHttpRequest.prototype, "send"],
    [globalThis, "Worker SharedWorker FileReader CompressionStream DecompressionStream"],
    [globalThis.WebAssembly, "compile compileStreaming instantiate instantiateStreaming"],
    [AbortSignal, "timeout"],
    [Atomics, "waitAsync"],
    [IDBFactory.prototype, "open databases deleteDatabase"],
    [globalThis.CacheStorage?.prototype, "open match has keys"],
    [globalThis.StorageManager?.prototype, "getDirectory"],
    [globalThis.SubtleCrypto?.prototype, "decrypt deriveBits deriveKey digest encrypt generateKey sign verify"],
    [globalThis.LockManager?.prototype, "request"],
    [globalThis.Scheduler?.prototype, "postTask yield"],
    [globalThis.Geolocation?.prototype, "getCurrentPosition watchPosition"],
  ]) {
    for (const name of names.split(" ")) beforeUse(owner, name, () => unpredictable = true);
  }

  // The load event waits for the scripts that have elements by then. Any other may have arrived and not yet run.
  const hasLateScript = () => {
    const [page] = performance.getEntriesByType("navigation");
    const awaited = new Set(Array.from(document.scripts, script => script.src));
    return performance.getEntriesByType("resource").some(({name, initiatorType, startTime}) =>
      initiatorType === "script" && (startTime >= page.loadEventStart || !awaited.has(name)));
  };

  Object.defineProperty(globalThis, Symbol.for("link-harvest.isStillFor"), {
    value: ms => !unpredictable
      && now() - lastMessage > MESSAGE_MS
      && [...timers.values(), ...frames.values(), ...idleCalls.values()].every(time => time > now() + ms)
      && !hasLateScript()
      && !document.querySelector("meta[http-equiv=refresh i]")
      && !document.getAnimations().some(animation => animation.playState === "running"),
  });
})();
