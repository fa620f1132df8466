// What scripts/pack puts in scope for loader.js.

interface Mounted {
  update(changed: string, all: string): void;
  replace(settings: string): void;
  settings(): StepsizeLab.Scenario | null;
  plots(): StepsizeLab.Plot[] | null;
  free(): void;
}

interface Bindings {
  (options: { module_or_path: WebAssembly.Module }): Promise<unknown>;
  initSync(options: { module: WebAssembly.Module }): unknown;
  useWorkers(spawn: () => Worker): void;
  work(request: Uint8Array): Uint8Array;
  call(
    method: string,
    scenario: string,
    options: string,
    signal?: AbortSignal,
    onProgress?: (share: number) => void,
  ): Promise<unknown>;
  Mounted: new (
    shadow: ShadowRoot,
    settings: string,
    isAssigned: boolean,
    isPage: boolean,
    address: string,
    script: string,
  ) => Mounted;
}

/** A running copy of the module. */
interface Instance {
  app: Bindings;
  /** What to call if it crashes. */
  dependants: Set<(error: Error) => void>;
}

/** wasm-bindgen's glue, which calls the module through what `watch` makes of its exports. */
declare function bindings(watch: (exports: WebAssembly.Exports) => WebAssembly.Exports): Bindings;
/** The module, gzipped, in base64. */
declare const PACKED_MODULE: string;
/** The whole script. */
declare function stepsizeLab(): void;
