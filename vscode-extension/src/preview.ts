// Decides what the preview shows, and keeps it up to date.

import * as vscode from "vscode";
import { describeFailure, registerCommand } from "./messages";
import { PreviewPane, type PaneContent } from "./previewPane";
import {
  previewRequest,
  type Place,
  type Preview,
  type StageChoice,
} from "./protocol";
import type { Server } from "./server";
import { getSettings, requireTrust, section } from "./settings";
import {
  amendSpot,
  getCursor,
  getUri,
  listTabs,
  makeSpot,
  requireCursor,
  toSpot,
  type Spot,
} from "./spots";
import { getStage, pickStage } from "./stages";

/** What a reload of the window needs to show the same again. */
interface SavedPreview {
  place: Place;
  choice: StageChoice;
  isPinned: boolean;
  column: vscode.ViewColumn;
}
const savedKey = "preview";

export class LivePreview {
  private readonly pane: PreviewPane;
  /** What is previewed, as of the last answer. */
  private subject?: Spot;
  private readonly saved: vscode.Memento;
  private choice: StageChoice = {};
  private content?: PaneContent;
  private isPinned = false;
  /** Where the cursor has gone since the server was last asked. */
  private cursor?: Spot;
  private isOutdated = false;
  private update?: vscode.CancellationTokenSource;

  constructor(
    private readonly server: Server,
    { subscriptions, workspaceState }: vscode.ExtensionContext,
  ) {
    this.saved = workspaceState;
    this.pane = new PreviewPane(subscriptions);
    subscriptions.push(
      registerCommand("mlir-gpu.chooseStage", () => this.chooseStage()),
      registerCommand("mlir-gpu.pinPreview", () => this.pin(true)),
      registerCommand("mlir-gpu.unpinPreview", async () => {
        await this.pin(false);
        this.followCursor();
      }),
      vscode.workspace.onDidChangeTextDocument(({ document }) => {
        if (document === this.subject?.document) {
          void this.refresh();
        }
      }),
      vscode.workspace.onDidChangeConfiguration((event) => {
        if (event.affectsConfiguration(`${section}.passes`)) {
          this.followSetting();
        }
      }),
      vscode.window.onDidChangeTextEditorSelection(() => {
        this.followCursor();
      }),
      vscode.window.onDidChangeActiveTextEditor(() => {
        this.followCursor();
      }),
      vscode.window.onDidChangeVisibleTextEditors(() => {
        void this.refresh();
      }),
      vscode.window.tabGroups.onDidChangeTabs(() => {
        if (this.subject) {
          this.save();
        }
      }),
      server.onDidChange(() => {
        void this.refresh();
      }),
    );
  }

  /** What a command is meant for: in the preview, that which it shows. */
  getFocus(): Spot {
    const subject = this.pane.isFocused ? this.getSubject() : undefined;
    return subject
      ? amendSpot(subject, { nearest: this.choice.stage === "passes" })
      : requireCursor();
  }

  /** Previews the launch at `spot`, in the last stage unless one is given. */
  async open(
    spot: Spot,
    choice = this.suits(spot) ? this.choice : {},
    column = this.pane.column,
  ): Promise<void> {
    const preview = await vscode.window.withProgress(
      { location: vscode.ProgressLocation.Window, title: "Previewing" },
      () => this.ask(spot, choice),
    );
    if (!preview) {
      throw new Error("there is no launch to preview here");
    }
    // What was asked before may take long, and is no longer wanted.
    this.update?.cancel();
    this.update = this.cursor = undefined;
    this.choice = choice;
    if (!this.pane.isOpen) {
      await this.pin(false);
    }
    await this.show(spot.document, preview);
    await this.pane.show(spot.document, column);
    void this.refresh();
  }

  private async chooseStage(): Promise<void> {
    const subject = this.pane.isOpen ? this.getSubject() : undefined;
    const spot = subject
      ? amendSpot(subject, { follow: true, nearest: true })
      : requireCursor();
    const choice = await pickStage(this.choice, this.content?.preview.passes);
    if (choice) {
      await this.open(spot, choice);
    }
  }

  /** VS Code leaves the pane's group empty when it reloads. */
  async restore(): Promise<void> {
    const saved = this.saved.get<SavedPreview>(savedKey);
    if (
      !saved ||
      !listTabs().some((tab) => getUri(tab) === saved.place.textDocument.uri)
    ) {
      return;
    }
    const { document } = await toSpot(saved.place);
    await this.open(
      makeSpot(document, saved.place.position),
      saved.choice,
      saved.column,
    );
    await this.pin(saved.isPinned);
  }

  private save(): void {
    const { subject, choice, isPinned } = this;
    const { column } = this.pane;
    const saved: SavedPreview | undefined =
      subject && column
        ? { place: subject.place, choice, isPinned, column }
        : undefined;
    void this.saved.update(savedKey, saved);
  }

  private async pin(isPinned: boolean): Promise<void> {
    this.isPinned = isPinned;
    this.save();
    await vscode.commands.executeCommand(
      "setContext",
      "mlir-gpu.isPinned",
      isPinned,
    );
    await this.amend({ isPinned });
  }

  /** A RUN line says nothing about another file. */
  private suits(spot: Spot | undefined): boolean {
    return !this.choice.runLine || spot?.document === this.subject?.document;
  }

  private followCursor(): void {
    const cursor = getCursor();
    this.cursor = this.isPinned || !this.suits(cursor) ? undefined : cursor;
    if (this.cursor) {
      void this.refresh();
    }
  }

  /** A new setting takes the place of a pipeline that was typed before it. */
  private followSetting(): void {
    if (!this.choice.runLine && getSettings().get("passes")) {
      this.choice = { stage: this.choice.stage };
    }
  }

  /** One request is out at a time; what happens meanwhile is merged. */
  private async refresh(): Promise<void> {
    this.isOutdated = true;
    if (this.update) {
      return;
    }
    const { token } = (this.update = new vscode.CancellationTokenSource());
    while (this.isOutdated && this.pane.isVisible && this.server.isRunning) {
      this.isOutdated = false;
      await this.fetch(token).catch(async (error: unknown) => {
        if (!token.isCancellationRequested) {
          await this.amend({ staleness: describeFailure(error) });
        }
      });
      if (token.isCancellationRequested) {
        return;
      }
    }
    this.update = undefined;
  }

  /** Shows the launch at the cursor, or else the one that was shown before. */
  private async fetch(token: vscode.CancellationToken): Promise<void> {
    const { cursor } = this;
    this.cursor = undefined;
    for (const spot of [cursor, this.getSubject()]) {
      const preview =
        spot &&
        (await this.ask(amendSpot(spot, { follow: true }), this.choice, token));
      if (token.isCancellationRequested) {
        return;
      }
      if (preview) {
        await this.show(spot.document, preview);
        return;
      }
    }
    await this.amend({
      staleness: this.subject?.document.isClosed
        ? "the file is closed"
        : "the launch is no longer there",
    });
  }

  private getSubject(): Spot | undefined {
    return this.subject?.document.isClosed ? undefined : this.subject;
  }

  private async ask(
    { place }: Spot,
    choice: StageChoice,
    token?: vscode.CancellationToken,
  ): Promise<Preview | null> {
    if (choice.stage === "passes") {
      requireTrust("A pass pipeline");
    }
    const refuseScript = !vscode.workspace.isTrusted;
    return this.server.request(
      previewRequest,
      { ...place, ...choice, refuseScript },
      token,
    );
  }

  private async show(
    source: vscode.TextDocument,
    preview: Preview,
  ): Promise<void> {
    this.subject = makeSpot(source, preview.range.start, preview.version);
    this.save();
    const { label, language } = getStage(this.choice);
    this.content = {
      source,
      preview,
      stageLabel: preview.passes ? `After ${preview.passes}` : label,
      language,
      isPinned: this.isPinned,
      staleness: preview.whyStale,
    };
    if (!preview.text && preview.error) {
      this.content.preview = { ...preview, text: preview.error };
      this.content.language = "plaintext";
      this.content.staleness = undefined;
    }
    await this.pane.set(this.content);
  }

  private async amend(change: Partial<PaneContent>): Promise<void> {
    if (this.content) {
      this.content = { ...this.content, ...change };
      await this.pane.set(this.content);
    }
  }
}
