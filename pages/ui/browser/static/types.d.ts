// What Python sends to the scripts, for the type checker. The modules in pages/ui/browser/ build these values.

/** What Streamlit hands to a component each time that its data changes. */
interface Mount<Data> {
  name: string;
  data: Data;
  parentElement: HTMLElement;
  setStateValue(name: string, value: unknown): void;
  setTriggerValue(name: string, value: unknown): void;
}

interface Gesture {
  number: number;
  target: string;
  value: unknown;
  /** Where the K slider stood when the gesture was made. */
  slider: { key: string; k: number } | null;
}

interface KeptFile {
  checksum: string;
  name: string;
}

interface EarlyFile {
  uploader: Element | null;
  file: File;
}

interface CourierData {
  visitor: string;
  heard: number;
  restored: boolean;
  snapshot: unknown;
  checksums: string[];
  missing: Record<string, KeptFile>;
  limit: number;
}

interface HistoryData {
  heard: number;
  steps: { id: string; address: string }[];
}

/** Traces and layouts stay JSON until they are drawn, so that an unchanged one is known at a glance. */
interface FigureData {
  traces: string[];
  layouts: string[];
  alt: string;
}

interface ChartData extends FigureData {
  hasToolbar: boolean;
  height: string;
  colours: Record<string, string>;
  heard: number;
  tapTarget: string | null;
  zoomTarget: string | null;
  zoom: number[] | null;
}

interface PlayerData {
  chart: ChartData;
  frames: { name: string; layout: string }[];
  frame: number;
  target: string;
}

interface PadData {
  path: string;
  target: string;
  heard: number;
}

interface Headline {
  title: string;
  value: string;
  detail: string;
  help: string;
}

/** What one layer adds to the board at one K. */
interface Frame {
  headline: Headline[];
  notes: string[];
  smallPrint: string[];
  charts: Record<string, FigureData>;
}

interface BoardData {
  k: number;
  heard: number;
  hint: string;
  charts: Record<string, ChartData>;
  /** The name of each layer, and its frame for `k` as JSON. */
  layers: Record<string, string>;
  /** The Ks whose frames may be asked for. */
  offered: number[];
}

interface FramesData {
  layers?: Record<string, Record<string, string>>;
}

/** Plotly has no types in the package that we load it from, so what it adds to an element is left untyped. */
interface Plot extends HTMLElement {
  data: any[];
  layout: any;
  _fullLayout: any;
  on(event: string, listener: (detail: object) => void): void;
  wanted: ChartData;
  drawn?: { content: string; theme: string; traces: string[] };
  home?: number[];
}

interface Window {
  Plotly: any;
  knn?: Record<string, (mount: Mount<any>) => void>;
  knnEarlyFiles?: EarlyFile[];
}
