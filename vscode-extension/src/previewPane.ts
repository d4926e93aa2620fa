// The read-only editor that shows a preview.

import * as path from "node:path";
import * as vscode from "vscode";
import { MatchingLines } from "./matchingLines";
import type { Preview } from "./protocol";

export interface PaneContent {
  source: vscode.TextDocument;
  preview: Preview;
  stageLabel: string;
  language: string;
  isPinned: boolean;
  /** Why the text is out of date, if it is. */
  staleness?: string;
}

const paneUri = vscode.Uri.from({
  scheme: "mlir-gpu-preview",
  path: "/Kernel Preview",
});

const top = new vscode.Range(0, 0, 0, 0);

function isPane(uri: vscode.Uri): boolean {
  return uri.scheme === paneUri.scheme;
}

/** A label makes an icon of `$(name)`. */
function withoutIcons(text: string): string {
  return text.replaceAll("$(", "\\$(");
}

function asLabel(text: string): string {
  const maxLength = 90;
  return withoutIcons(
    text.length > maxLength ? `${text.slice(0, maxLength)}…` : text,
  );
}

function editorsOf(uri: vscode.Uri): vscode.TextEditor[] {
  return vscode.window.visibleTextEditors.filter(
    ({ document }) => document.uri.toString() === uri.toString(),
  );
}

function scrollToTop(isWanted: (firstLine: number) => boolean): void {
  for (const editor of editorsOf(paneUri)) {
    if (isWanted(editor.visibleRanges[0]?.start.line ?? 0)) {
      editor.revealRange(top, vscode.TextEditorRevealType.InCenter);
    }
  }
}

function findTabGroup(): vscode.TabGroup | undefined {
  return vscode.window.tabGroups.all.find(({ tabs }) =>
    tabs.some(
      ({ input }) => input instanceof vscode.TabInputText && isPane(input.uri),
    ),
  );
}

/**
 * One document serves every launch and stage. VS Code turns its new text into
 * minimal edits, so nothing flickers or scrolls.
 */
export class PreviewPane
  implements vscode.TextDocumentContentProvider, vscode.CodeLensProvider
{
  private content?: PaneContent;
  private readonly textChanged = new vscode.EventEmitter<vscode.Uri>();
  private readonly headerChanged = new vscode.EventEmitter<void>();
  readonly onDidChange = this.textChanged.event;
  readonly onDidChangeCodeLenses = this.headerChanged.event;

  private readonly dimmed = vscode.window.createTextEditorDecorationType({
    opacity: "0.6",
  });
  private readonly matchingLines: MatchingLines;
  /** The header scrolls away with the text; this stays in view. */
  private readonly staleNotice = vscode.window.createStatusBarItem(
    "stalePreview",
    vscode.StatusBarAlignment.Left,
  );

  constructor(subscriptions: vscode.ExtensionContext["subscriptions"]) {
    this.matchingLines = new MatchingLines(subscriptions);
    this.staleNotice.name = "MLIR GPU: why the preview is stale";
    this.staleNotice.backgroundColor = new vscode.ThemeColor(
      "statusBarItem.warningBackground",
    );
    subscriptions.push(
      this.dimmed,
      this.staleNotice,
      vscode.workspace.registerTextDocumentContentProvider(
        paneUri.scheme,
        this,
      ),
      vscode.languages.registerCodeLensProvider(
        { scheme: paneUri.scheme },
        this,
      ),
      vscode.workspace.onDidChangeTextDocument(({ document }) => {
        if (isPane(document.uri)) {
          scrollToTop((firstLine) => firstLine >= document.lineCount - 2);
          this.decorate();
        }
      }),
      vscode.window.onDidChangeVisibleTextEditors(() => {
        this.decorate();
      }),
    );
  }

  get isOpen(): boolean {
    return findTabGroup() !== undefined;
  }

  get column(): vscode.ViewColumn | undefined {
    return findTabGroup()?.viewColumn;
  }

  get isVisible(): boolean {
    return editorsOf(paneUri).length > 0;
  }

  get isFocused(): boolean {
    const { input } = vscode.window.tabGroups.activeTabGroup.activeTab ?? {};
    return input instanceof vscode.TabInputText && isPane(input.uri);
  }

  provideTextDocumentContent(): string {
    return this.content?.preview.text ?? "";
  }

  /** The header: what is shown, and the controls. */
  provideCodeLenses(): vscode.CodeLens[] {
    if (!this.content) {
      return [];
    }
    const { source, preview, stageLabel, isPinned, staleness } = this.content;
    const { line, character } = preview.range.start;
    const commands: vscode.Command[] = [
      {
        title: `${path.basename(source.fileName)}:${line + 1}`,
        tooltip: "Go to the source",
        command: "vscode.open",
        arguments: [
          source.uri,
          {
            viewColumn: editorsOf(source.uri)[0]?.viewColumn,
            selection: new vscode.Range(line, character, line, character),
          },
        ],
      },
      {
        title: `${asLabel(stageLabel)} $(chevron-down)`,
        tooltip: `Choose the stage. Now: ${stageLabel}`,
        command: "mlir-gpu.chooseStage",
      },
      isPinned
        ? {
            title: "$(pinned) Pinned",
            tooltip: "Follow the cursor again",
            command: "mlir-gpu.unpinPreview",
          }
        : {
            title: "$(pin) Pin",
            tooltip: "Stay on this launch",
            command: "mlir-gpu.pinPreview",
          },
    ];
    if (staleness) {
      commands.push({
        title: `$(warning) Stale: ${withoutIcons(staleness)}`,
        command: "",
      });
    }
    return commands.map((command) => new vscode.CodeLens(top, command));
  }

  async set(content: PaneContent): Promise<void> {
    const before = this.content;
    this.content = content;
    if (before?.stageLabel !== content.stageLabel) {
      scrollToTop(() => true);
      this.matchingLines.allowScrolling();
    }
    this.headerChanged.fire();
    if (before?.preview.text !== content.preview.text) {
      this.textChanged.fire(paneUri);
    }
    const document = await vscode.workspace.openTextDocument(paneUri);
    if (document.languageId !== content.language) {
      await vscode.languages.setTextDocumentLanguage(
        document,
        content.language,
      );
    }
    this.decorate();
  }

  async show(
    source: vscode.TextDocument,
    wanted: vscode.ViewColumn | undefined,
  ): Promise<void> {
    const column = editorsOf(source.uri)[0]?.viewColumn;
    const beside = column ? column + 1 : vscode.ViewColumn.Beside;
    await vscode.window.showTextDocument(paneUri, {
      // eslint-disable-next-line @typescript-eslint/no-unsafe-enum-assignment -- columns count from 1
      viewColumn: wanted ?? beside,
      preserveFocus: true,
      preview: false,
    });
  }

  private showStaleness(reason: string | undefined): void {
    if (!reason) {
      this.staleNotice.hide();
      return;
    }
    this.staleNotice.text = `$(warning) Stale preview: ${asLabel(reason)}`;
    this.staleNotice.tooltip = reason;
    this.staleNotice.show();
  }

  private decorate(): void {
    const editors = editorsOf(paneUri);
    const document = editors[0]?.document;
    this.showStaleness(document && this.content?.staleness);
    if (!document || !this.content) {
      this.matchingLines.set(undefined);
      return;
    }
    const { source, preview, staleness } = this.content;
    const all = new vscode.Range(0, 0, document.lineCount, 0);
    for (const editor of editors) {
      editor.setDecorations(this.dimmed, staleness ? [all] : []);
    }
    this.matchingLines.set({
      documents: { source, preview: document },
      sourceVersion: preview.version,
      links: staleness ? [] : preview.lineMap,
    });
  }
}
