// The language client.

import type { ChildProcess } from "node:child_process";
import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";
import { withoutLinks } from "./messages";
import { getSettings, section } from "./settings";
import { servedDocuments } from "./spots";

/** Takes the name of one of the server's commands, and then its arguments. */
export const dispatchCommand = "mlir-gpu.dispatch";

function reroute<Item extends { command?: unknown }>(item: Item): Item {
  const command = item.command as vscode.Command | undefined;
  if (command?.command && command.command !== dispatchCommand) {
    item.command = {
      ...command,
      command: dispatchCommand,
      arguments: [command.command, ...((command.arguments ?? []) as unknown[])],
    };
  }
  return item;
}

const middleware: lsp.Middleware = {
  provideCodeLenses: async (document, token, next) =>
    (await next(document, token))?.map(reroute),
  resolveCodeLens: async (lens, token, next) =>
    reroute((await next(lens, token)) ?? lens),
  provideCodeActions: async (document, range, context, token, next) =>
    (await next(document, range, context, token))?.map(reroute),
  resolveCodeAction: async (action, token, next) =>
    action.command ? action : next(action, token),
};

function showMessage({ type, message }: lsp.ShowMessageParams): void {
  const text = withoutLinks(message);
  if (type === lsp.MessageType.Error) {
    void vscode.window.showErrorMessage(text);
  } else if (type === lsp.MessageType.Warning) {
    void vscode.window.showWarningMessage(text);
  } else {
    void vscode.window.showInformationMessage(text);
  }
}

/** Whoever owns `process` tells the user if it ends, and starts another. */
export class Client extends lsp.LanguageClient {
  constructor(
    readonly process: ChildProcess,
    log: vscode.LogOutputChannel,
  ) {
    super(section, "MLIR GPU", () => Promise.resolve(process), {
      initializationFailedHandler: () => false,
      errorHandler: {
        error: () => ({ action: lsp.ErrorAction.Continue, handled: true }),
        closed: () => ({ action: lsp.CloseAction.DoNotRestart, handled: true }),
      },
      documentSelector: servedDocuments,
      initializationOptions: getSettings,
      outputChannel: log,
      revealOutputChannelOn: lsp.RevealOutputChannelOn.Never,
      markdown: { isTrusted: false, supportHtml: false },
      middleware,
    });
    this.onNotification(lsp.ShowMessageNotification.type, showMessage);
  }

  /** The library's own words about a lost connection go only to the log. */
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }

  protected override fillInitializeParams(params: lsp.InitializeParams): void {
    super.fillInitializeParams(params);
    params.capabilities.experimental = { mlirGpuRunOutput: true };
    // Settings that are pushed apply before the next request. If the server
    // had to ask for them, that request could overtake them.
    delete params.capabilities.workspace?.configuration;
  }

  /**
   * VS Code has one namespace for commands. The server's stay out of it, since
   * LLVM's extension fails to start this same server if they are taken.
   */
  override registerFeature(
    feature: lsp.StaticFeature | lsp.DynamicFeature<unknown>,
  ): void {
    if (
      !("registrationType" in feature) ||
      feature.registrationType.method !== lsp.ExecuteCommandRequest.method
    ) {
      super.registerFeature(feature);
    }
  }
}
