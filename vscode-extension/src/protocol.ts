// What the server offers beyond LSP. See docs/protocol.md.

import * as lsp from "vscode-languageclient/node";

export const serverCommands = {
  preview: "mlir-gpu.preview",
  outline: "mlir-gpu.outline",
  run: "mlir-gpu.run",
} as const;

export interface Place {
  /** The position is in this version, and the server follows it from there. */
  textDocument: { uri: string; version?: number };
  position: lsp.Position;
  /** Take the place even if the text there has been retyped. */
  follow?: boolean;
  /** If no launch is there, take the nearest. */
  nearest?: boolean;
}

/** Which form of a kernel a preview shows. */
export interface StageChoice {
  stage?: string;
  /** The pipeline of the `passes` stage, in place of the setting. */
  passes?: string;
  /** The RUN line that has the pipeline, in place of both. */
  runLine?: { version?: number; position: lsp.Position };
}

export interface Preview {
  text: string;
  stale: boolean;
  version: number;
  range: lsp.Range;
  lineMap: { preview: number; source: number }[];
  error?: string;
  whyStale?: string;
  passes?: string;
}

export const previewRequest = new lsp.RequestType<
  Place & StageChoice & { refuseScript: boolean },
  Preview | null,
  void
>("mlir-gpu/preview");

export const outliningRequest = new lsp.RequestType<
  Place,
  lsp.WorkspaceEdit,
  void
>("mlir-gpu/outlining");

export const targetRequest = new lsp.RequestType<
  object,
  { arch: string },
  void
>("mlir-gpu/target");

export type Device = "auto" | "gpu" | "sim";

/** Sent to clients with the experimental capability `mlirGpuRunOutput`. */
export const runOutputNotification = new lsp.NotificationType<{
  uri: string;
  text: string;
}>("mlir-gpu/runOutput");
