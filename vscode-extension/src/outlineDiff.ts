// Shows "Outline this launch" as a diff, and applies it on request.

import * as path from "node:path";
import * as vscode from "vscode";
import { TextDocument } from "vscode-languageserver-textdocument";
import { registerCommand } from "./messages";
import { outliningRequest } from "./protocol";
import type { Server } from "./server";
import { listTabs, type Spot } from "./spots";

const scheme = "mlir-gpu-outlined";

interface Proposal {
  document: vscode.TextDocument;
  version: number;
  edit: vscode.WorkspaceEdit;
  text: string;
  /** Of the diff's new side. */
  uri: vscode.Uri;
  /** The message with the button is still up. */
  isAsking?: boolean;
}

let numProposals = 0;

async function propose(server: Server, spot: Spot): Promise<Proposal> {
  const { document } = spot;
  const { version } = document;
  const before = TextDocument.create("", "mlir", version, document.getText());
  const edit = await server.convertEdit(
    await server.request(outliningRequest, spot.place),
  );
  return {
    document,
    version,
    edit,
    text: TextDocument.applyEdits(before, edit.get(document.uri)),
    // VS Code keeps the text of a URI for a while after its tab is closed.
    uri: vscode.Uri.from({
      scheme,
      path: `/${path.parse(document.fileName).name}.mlir`,
      query: String(++numProposals),
    }),
  };
}

function getNewSide({ input }: vscode.Tab): vscode.Uri | undefined {
  return input instanceof vscode.TabInputTextDiff &&
    input.modified.scheme === scheme
    ? input.modified
    : undefined;
}

async function closeDiffs(): Promise<void> {
  await vscode.window.tabGroups.close(listTabs().filter(getNewSide));
}

export function registerOutlineDiff(
  server: Server,
  getFocus: () => Spot,
): vscode.Disposable {
  /** Set for as long as its diff is open. */
  let proposal: Proposal | undefined;

  async function show(): Promise<void> {
    const shown = await propose(server, getFocus());
    await closeDiffs();
    proposal = shown;
    await vscode.commands.executeCommand(
      "vscode.diff",
      shown.document.uri,
      shown.uri,
      `${path.parse(shown.uri.path).name} ↔ outlined`,
    );
    shown.isAsking = true;
    const answer = await vscode.window.showInformationMessage(
      "Outline this launch?",
      "Apply",
    );
    shown.isAsking = false;
    if (answer) {
      await apply(shown);
    }
  }

  async function apply(wanted: Proposal | undefined): Promise<void> {
    if (!wanted || wanted !== proposal) {
      throw new Error("that diff is closed, so nothing was changed");
    }
    const { document, version, edit } = wanted;
    if (document.isClosed || document.version !== version) {
      throw new Error("the file has changed since this diff was made");
    }
    await vscode.window.showTextDocument(document, { preview: false });
    await closeDiffs();
    if (!(await vscode.workspace.applyEdit(edit, { isRefactoring: true }))) {
      throw new Error("the edit could not be applied");
    }
  }

  function withdrawIfClosed({ closed }: vscode.TabChangeEvent): void {
    const showsIt = (tab: vscode.Tab) =>
      getNewSide(tab)?.query === proposal?.uri.query;
    if (!proposal || !closed.some(showsIt) || listTabs().some(showsIt)) {
      return;
    }
    // An extension cannot take back a message, only put it out of sight.
    if (proposal.isAsking) {
      void vscode.commands.executeCommand("notifications.hideToasts");
    }
    proposal = undefined;
  }

  return vscode.Disposable.from(
    vscode.workspace.registerTextDocumentContentProvider(scheme, {
      provideTextDocumentContent: () => proposal?.text,
    }),
    vscode.window.tabGroups.onDidChangeTabs(withdrawIfClosed),
    registerCommand("mlir-gpu.showOutliningDiff", show),
    registerCommand("mlir-gpu.applyOutlining", () => apply(proposal)),
  );
}
