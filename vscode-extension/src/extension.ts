// Puts the parts together. What they show is decided by the server.

import * as vscode from "vscode";
import { dispatchCommand } from "./client";
import { openExample } from "./example";
import { offerToTurnOffLlvmServer } from "./llvmExtension";
import { registerCommand, showFailure } from "./messages";
import { registerOutlineDiff } from "./outlineDiff";
import { LivePreview } from "./preview";
import { serverCommands, type Place, type StageChoice } from "./protocol";
import { Runs } from "./runs";
import { Server } from "./server";
import { toSpot } from "./spots";
import { registerStatusBar } from "./statusBar";

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const { subscriptions } = context;
  const server = (running = new Server(subscriptions));
  const preview = new LivePreview(server, context);
  const runs = new Runs(server, subscriptions);

  async function dispatch(
    command: string,
    argument: Place & StageChoice,
  ): Promise<void> {
    if (command === serverCommands.preview) {
      const { stage, passes, textDocument, position } = argument;
      // The preview may follow the cursor away from the RUN line.
      const runLine = argument.runLine && {
        version: textDocument.version,
        position,
      };
      await preview.open(await toSpot(argument), { stage, passes, runLine });
    } else if (command === serverCommands.run) {
      await runs.start(argument);
    } else {
      await server.execute(command, argument);
    }
  }

  subscriptions.push(
    registerCommand(dispatchCommand, dispatch),
    registerCommand("mlir-gpu.openPreview", () =>
      preview.open(preview.getFocus()),
    ),
    registerCommand("mlir-gpu.outlineLaunch", () =>
      server.execute(serverCommands.outline, preview.getFocus().place),
    ),
    registerCommand("mlir-gpu.startRun", () =>
      runs.start(preview.getFocus().place),
    ),
    registerCommand("mlir-gpu.openExample", () => openExample(context)),
    registerOutlineDiff(server, () => preview.getFocus()),
    registerStatusBar(server),
  );
  void server.restart();
  // If its launch is gone, there is nothing to tell.
  preview.restore().catch(() => undefined);
  offerToTurnOffLlvmServer(context.globalState).catch(showFailure);
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
