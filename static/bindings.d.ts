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

/** wasm-bindgen's glue. */
declare function bindings(): Bindings;
/** The module, gzipped, in base64. */
declare const PACKED_MODULE: string;
/** The whole script. */
declare function stepsizeLab(): void;
