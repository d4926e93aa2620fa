// Places in the documents that the server is given.

import * as vscode from "vscode";
import type { Place } from "./protocol";

export interface Spot {
  document: vscode.TextDocument;
  place: Place;
}

/** Previews and the old sides of diffs have other schemes, and are not checked. */
export const servedDocuments = ["file", "untitled"].map((scheme) => ({
  scheme,
  language: "mlir",
}));

export function makeSpot(
  document: vscode.TextDocument,
  { line, character }: { line: number; character: number },
  version = document.version,
): Spot {
  return {
    document,
    place: {
      textDocument: { uri: document.uri.toString(), version },
      position: { line, character },
    },
  };
}

export function amendSpot(spot: Spot, change: Partial<Place>): Spot {
  return { ...spot, place: { ...spot.place, ...change } };
}

function getCursorOf(editor: vscode.TextEditor | undefined): Spot | undefined {
  return editor && vscode.languages.match(servedDocuments, editor.document)
    ? makeSpot(editor.document, editor.selection.active)
    : undefined;
}

export function getCursor(): Spot | undefined {
  return getCursorOf(vscode.window.activeTextEditor);
}

/** For commands, which may be given from anywhere, such as the walkthrough. */
export function requireCursor(): Spot {
  const cursor =
    getCursor() ??
    vscode.window.visibleTextEditors.map(getCursorOf).find(Boolean);
  if (!cursor) {
    throw new Error("open an MLIR file first");
  }
  return amendSpot(cursor, { nearest: true });
}

export async function toSpot({ textDocument, position }: Place): Promise<Spot> {
  return {
    document: await vscode.workspace.openTextDocument(
      vscode.Uri.parse(textDocument.uri),
    ),
    place: { textDocument, position },
  };
}

export function listTabs(): vscode.Tab[] {
  return vscode.window.tabGroups.all.flatMap((group) => group.tabs);
}

export function getUri({ input }: vscode.Tab): string | undefined {
  return input instanceof vscode.TabInputText
    ? input.uri.toString()
    : undefined;
}
