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

/** @type {Promise<Bindings> | undefined} */
let starting;

async function start() {
  const packed = Uint8Array.from(atob(PACKED_MODULE), (character) => character.charCodeAt(0));
  const bytes = await new Response(
    new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip")),
  ).arrayBuffer();
  const module = await WebAssembly.compile(bytes);
  const app = bindings();
  await app({ module_or_path: module });
  // Classic workers from a blob start in sandboxes, from other origins and from disk; no other kind does.
  const source = URL.createObjectURL(new Blob([`(${serve})((${bindings})())`], { type: "text/javascript" }));
  app.useWorkers(() => {
    const worker = new Worker(source);
    worker.postMessage(module);
    return worker;
  });
  return app;
}

function started() {
  starting ??= start().catch((cause) => {
    const advice =
      "It needs WebAssembly with SIMD. If this page has a Content-Security-Policy, its script-src must allow 'wasm-unsafe-eval'";
    throw new Error(`Stepsize Lab could not start. ${advice}. The browser said: ${cause}`);
  });
  return starting;
}

/**
 * The whole of a worker: it gets the module, and then answers requests.
 * @param {Bindings} app
 */
function serve(app) {
  self.onmessage = ({ data }) => {
    if (data instanceof Uint8Array) {
      const answer = app.work(data);
      self.postMessage(answer, { transfer: [answer.buffer] });
    } else {
      app.initSync({ module: data });
      self.postMessage("ready");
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
    return (await started()).call(name, settings, choices, signal, onProgress);
  };
}

class StepsizeLabElement extends HTMLElement {
  /** @type {Mounted | undefined} */
  #mounted;
  /** @type {StepsizeLab.Scenario | undefined} The settings while there is no lab to hold them. */
  #kept;
  #shadow = this.attachShadow({ mode: "open" });

  constructor() {
    super();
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

  async connectedCallback() {
    try {
      const app = await started();
      if (!this.isConnected || this.#mounted) return;
      const settings = toJson(this.#kept ?? this.#settings());
      const isAssigned = this.#kept !== undefined;
      this.#kept = undefined;
      this.#mounted = new app.Mounted(
        this.#shadow,
        settings,
        isAssigned,
        this.hasAttribute("page"),
        ADDRESS,
        `(${stepsizeLab})();`,
      );
    } catch (error) {
      const message = Object.assign(document.createElement("p"), {
        role: "alert",
        textContent: error instanceof Error ? error.message : String(error),
      });
      this.#shadow.replaceChildren(message);
      this.dataset.state = "failed";
    }
  }

  /** An element that is only being moved keeps its lab. */
  disconnectedCallback() {
    queueMicrotask(() => {
      if (this.isConnected || !this.#mounted) return;
      this.#kept = this.scenario;
      this.#mounted.free();
      this.#mounted = undefined;
    });
  }

  /** @returns {StepsizeLab.Scenario} */
  get scenario() {
    return this.#mounted?.settings() ?? this.#kept ?? this.#settings();
  }

  set scenario(settings) {
    if (this.#mounted) this.#mounted.replace(toJson(settings));
    else this.#kept = { ...settings };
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
