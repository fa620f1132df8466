// Starts the WebAssembly module, and gives it its two public faces: <stepsize-lab> and StepsizeLab.
// scripts/pack wraps this file in the function `stepsizeLab`, after `bindings` and `PACKED_MODULE`.

const ADDRESS =
  (document.currentScript instanceof HTMLScriptElement && document.currentScript.src.replace(/[^/]*$/, "")) ||
  location.href.replace(/[?#].*/, "");

/** Attributes that belong to every element, or to a host's framework, and so are not settings. */
const NOT_A_SETTING =
  /^(?:(?:data|aria|ng|v|x)-.*|on.*|[_:@].*|page|class|style|is|part|exportparts|item.*|xml.*|width|height|name)$/;
const GLOBAL_ATTRIBUTES = new Set();
for (const property in HTMLElement.prototype) GLOBAL_ATTRIBUTES.add(property.toLowerCase());

/** @type {Promise<Instance> | undefined} */
let starting;

async function start() {
  const packed = Uint8Array.from(atob(PACKED_MODULE), (character) => character.charCodeAt(0));
  const bytes = await new Response(
    new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip")),
  ).arrayBuffer();
  const module = await WebAssembly.compile(bytes);
  /** @type {Instance["dependants"]} */
  const dependants = new Set();
  const app = bindings((exports) =>
    watched(exports, (error) => {
      starting = undefined;
      // By then the stack has unwound, and the module can do no more to the page.
      queueMicrotask(() => dependants.forEach((tell) => tell(error)));
    }),
  );
  await app({ module_or_path: module });
  // Classic workers from a blob start in sandboxes, from other origins and from disk; no other kind does.
  const program = `(${serve})(${bindings}, ${isMemoryFull})`;
  const source = URL.createObjectURL(new Blob([program], { type: "text/javascript" }));
  /** @type {WeakRef<Worker>[]} */
  let workers = [];
  dependants.add(() => workers.forEach((worker) => worker.deref()?.terminate()));
  app.useWorkers(() => {
    const worker = new Worker(source);
    workers = [...workers.filter((earlier) => earlier.deref()), new WeakRef(worker)];
    worker.postMessage(module);
    return worker;
  });
  return { app, dependants };
}

/** The running instance. After a crash, that is a new one. */
function started() {
  starting ??= start().catch((cause) => {
    const browsers = "It needs WebAssembly with SIMD, and Chrome or Edge 109, Firefox 121 or Safari 16.4, or later";
    const policy = "If this page has a Content-Security-Policy, its script-src must allow 'wasm-unsafe-eval'";
    throw new Error(`Stepsize Lab could not start. ${browsers}. ${policy}. The browser said: ${cause}`);
  });
  return starting;
}

/**
 * A failed allocation traps just as a panic does. They differ in whether the memory can still grow.
 * @param {WebAssembly.Exports} exports
 */
function isMemoryFull({ memory }) {
  const PAGES_IN_64_MB = 1024;
  try {
    /** @type {WebAssembly.Memory} */ (memory).grow(PAGES_IN_64_MB);
    return false;
  } catch {
    return true;
  }
}

/**
 * The exports, watched for a crash. Whatever is thrown through the module leaves its state half changed, so from then
 * on its listeners and timers reach nothing.
 * @param {WebAssembly.Exports} exports
 * @param {(error: Error) => void} onCrash
 */
function watched(exports, onCrash) {
  /** @type {Error | undefined} */
  let crash;
  /** @type {(run: Function) => Function} */
  const watch =
    (run) =>
    (/** @type {unknown[]} */ ...inputs) => {
      // The glue takes some results apart, so the empty one is a list.
      if (crash) return [];
      try {
        return run(...inputs);
      } catch (cause) {
        if (!crash) {
          const why = isMemoryFull(exports)
            ? "it ran out of memory. Fewer runs, or a smaller model, need less"
            : `of a bug. That is our fault, not yours. The browser said: ${cause}`;
          crash = new Error(`Stepsize Lab stopped because ${why}.`, { cause });
          onCrash(crash);
        }
        throw crash;
      }
    };
  const entries = Object.entries(exports);
  return Object.fromEntries(entries.map(([name, item]) => [name, typeof item === "function" ? watch(item) : item]));
}

/**
 * The whole of a worker: it gets the module, and then answers requests with bytes, or with why it crashed.
 * @param {typeof bindings} bind
 * @param {typeof isMemoryFull} isFull
 */
function serve(bind, isFull) {
  /** @type {WebAssembly.Exports} */
  let exports;
  const app = bind((given) => (exports = given));
  self.onmessage = ({ data }) => {
    if (!(data instanceof Uint8Array)) {
      app.initSync({ module: data });
      return self.postMessage("ready");
    }
    try {
      const answer = app.work(data);
      self.postMessage(answer, { transfer: [answer.buffer] });
    } catch (error) {
      console.error(error);
      self.postMessage(isFull(exports) ? "full" : "bug");
    }
  };
}

/**
 * Like JSON.stringify, but NaN stays NaN instead of becoming the null that asks for a default.
 * @param {unknown} value
 */
function toJson(value) {
  const replace = (/** @type {string} */ _key, /** @type {unknown} */ item) => {
    if (ArrayBuffer.isView(item)) return Array.from(/** @type {Float64Array} */ (item));
    const isUnwritable =
      typeof item === "bigint" || typeof item === "function" || (typeof item === "number" && !Number.isFinite(item));
    return isUnwritable ? String(item) : item;
  };
  return JSON.stringify(value ?? {}, replace);
}

/** @param {string} name */
function method(name) {
  /** @type {(scenario?: StepsizeLab.Scenario, options?: StepsizeLab.Options) => Promise<any>} */
  return async (scenario, options) => {
    const { signal, onProgress, ...rest } = options ?? {};
    if (signal != null && typeof signal.aborted !== "boolean") throw new Error("signal: it takes an AbortSignal");
    if (onProgress != null && typeof onProgress !== "function") throw new Error("onProgress: it takes a function");
    const [settings, choices] = [toJson(scenario), toJson(rest)];
    const { app, dependants } = await started();
    return new Promise((resolve, reject) => {
      dependants.add(reject);
      const answer = app.call(name, settings, choices, signal, onProgress);
      answer.then(resolve, reject).finally(() => dependants.delete(reject));
    });
  };
}

/**
 * An element with its properties and children. Styles are set one by one, which a host's security policy allows.
 * @param {string} name
 * @param {Record<string, unknown>} properties
 * @param {(Node | string)[]} children
 */
function make(name, { style, ...properties }, ...children) {
  const element = Object.assign(document.createElement(name), properties);
  Object.assign(element.style, style);
  element.append(...children);
  return element;
}

const BORDER = "1px solid gray";

/** @type {(label: string, onclick: () => void) => HTMLElement} */
const button = (label, onclick) =>
  make("button", { onclick, style: { margin: "0.7em 0.5em 0 0", border: BORDER } }, label);

/** @type {(label: string, value: string) => HTMLElement} */
const copyable = (label, value) =>
  make(
    "label",
    { style: { display: "grid", marginTop: "0.7em" } },
    label,
    make("textarea", { value, readOnly: true, rows: 4, style: { border: BORDER, boxSizing: "border-box" } }),
  );

/** @type {(...children: Node[]) => HTMLElement} */
const notice = (...children) =>
  make("div", { style: { maxWidth: "44em", padding: "1em", font: "15px/1.4 system-ui, sans-serif" } }, ...children);

class StepsizeLabElement extends HTMLElement {
  /** @type {Mounted | undefined} */
  #mounted;
  /** @type {Instance | undefined} */
  #instance;
  /** @type {StepsizeLab.Scenario | undefined} The settings while there is no lab to hold them. */
  #kept;
  /** @type {StepsizeLab.Scenario | undefined} The settings that the lab last announced, which outlive a crash. */
  #announced;
  /** @type {EventTarget | null} The field that has been typed in since then. */
  #typedIn = null;
  #shadow = this.attachShadow({ mode: "open" });

  constructor() {
    super();
    // What was assigned before this script ran is a plain property, which would hide the accessor for good.
    if (Object.hasOwn(this, "scenario")) {
      const early = this.scenario;
      Reflect.deleteProperty(this, "scenario");
      this.scenario = early;
    }
    this.#shadow.addEventListener("input", ({ target }) => (this.#typedIn = target), { capture: true });
    this.addEventListener("change", (event) => {
      if (!(event instanceof CustomEvent)) return;
      this.#announced = { ...event.detail };
      this.#typedIn = null;
    });
    new MutationObserver((records) => {
      const changed = this.#settings(records.map((record) => record.attributeName ?? ""));
      if (Object.keys(changed).length === 0) return;
      if (this.#kept) Object.assign(this.#kept, changed);
      this.#mounted?.update(toJson(changed), toJson(this.#settings()));
    }).observe(this, { attributes: true });
  }

  /** @returns {StepsizeLab.Scenario} */
  #settings(names = this.getAttributeNames()) {
    const own = names.filter((name) => !NOT_A_SETTING.test(name) && !GLOBAL_ATTRIBUTES.has(name));
    return Object.fromEntries(own.map((name) => [name, this.getAttribute(name)]));
  }

  connectedCallback() {
    this.#mount();
  }

  /** @param {Node[]} above What stays on show, above the lab. */
  async #mount(...above) {
    try {
      const instance = await started();
      if (!this.isConnected || this.#mounted) return;
      this.#instance = instance;
      instance.dependants.add(this.#crashed);
      this.#announced = this.#kept;
      this.#shadow.replaceChildren(...above);
      // A page starts from its address, over its own attributes; the address may lag behind, or be too short for a model.
      const isPage = this.hasAttribute("page");
      const resumed = isPage && this.dataset.state === "failed" ? this.#kept : undefined;
      const assigned = resumed ? undefined : this.#kept;
      const settings = toJson(assigned ?? this.#settings());
      const script = `(${stepsizeLab})();`;
      this.#mounted = new instance.app.Mounted(this.#shadow, settings, assigned !== undefined, isPage, ADDRESS, script);
      if (resumed && toJson(resumed) !== toJson(this.#mounted.settings())) this.#mounted.replace(toJson(resumed));
      this.#kept = undefined;
    } catch (error) {
      // A crash has been shown already.
      if (starting) this.#fail(error);
    }
  }

  /** @type {(error: unknown, ...more: Node[]) => void} */
  #fail = (error, ...more) => {
    const message = make("p", {}, error instanceof Error ? error.message : String(error));
    message.setAttribute("role", "alert");
    this.#shadow.replaceChildren(notice(message, ...more));
    this.dataset.state = "failed";
  };

  /** Takes the old numbers away, and offers the settings, along with any text that had not been accepted. */
  #crashed = (/** @type {Error} */ error) => {
    this.#mounted = undefined;
    this.#kept ??= this.#announced;
    const fields = /** @type {HTMLInputElement[]} */ ([...this.#shadow.querySelectorAll("[id^=field-]")]);
    const unaccepted = fields.filter((field) => field === this.#typedIn || field.matches("[aria-invalid=true]"));
    const typed = unaccepted.map(({ id, value }) => copyable(`What you typed for ${id.replace("field-", "")}`, value));
    const settings = this.#kept ? [copyable("Your settings", toJson(this.#kept))] : [];
    /** @param {Node[]} texts */
    const restart = (texts) => {
      const rescued = notice(...texts);
      rescued.append(button("Close", () => rescued.remove()));
      this.#mount(...(texts.length > 0 ? [rescued] : []));
    };
    const afresh = () => {
      this.#kept = undefined;
      if (this.hasAttribute("page") && location.hash) location.hash = "";
      restart([...settings, ...typed]);
    };
    const buttons = [button("Start again", () => restart(typed)), button("Start without these settings", afresh)];
    this.#fail(error, ...buttons, ...settings, ...typed);
  };

  /** An element that is only being moved keeps its lab. */
  disconnectedCallback() {
    queueMicrotask(() => {
      if (this.isConnected || !this.#mounted) return;
      this.#kept = this.scenario;
      this.#instance?.dependants.delete(this.#crashed);
      this.#mounted.free();
      this.#mounted = undefined;
    });
  }

  /** @returns {StepsizeLab.Scenario} */
  get scenario() {
    return this.#mounted?.settings() ?? this.#kept ?? this.#settings();
  }

  set scenario(settings) {
    if (this.#mounted) {
      this.#mounted.replace(toJson(settings));
    } else {
      this.#kept = { ...settings };
      if (this.dataset.state === "failed") this.#mount();
    }
  }

  /** @returns {StepsizeLab.Plot[]} */
  get plots() {
    return this.#mounted?.plots() ?? [];
  }
}

// A notebook or course page may load the script once for each figure; the first copy serves them all.
if (!customElements.get("stepsize-lab")) {
  Object.assign(globalThis, {
    StepsizeLab: {
      theory: method("theory"),
      exact: method("exact"),
      simulate: method("simulate"),
      tune: method("tune"),
    },
  });
  customElements.define("stepsize-lab", StepsizeLabElement);
}
