// Starts and cancels runs, and shows their output.

import * as vscode from "vscode";
import { describeFailure, registerCommand } from "./messages";
import {
  runOutputNotification,
  serverCommands,
  type Device,
  type Place,
} from "./protocol";
import type { Server } from "./server";
import { requireTrust } from "./settings";
import { getUri, listTabs } from "./spots";

interface Run {
  uri: string;
  cancellation: vscode.CancellationTokenSource;
  ended: Promise<unknown>;
}

/** There is one panel, so a new run ends the one before it. */
export class Runs {
  private readonly output = vscode.window.createOutputChannel("MLIR GPU Run");
  private readonly stopButton = vscode.window.createStatusBarItem(
    "run",
    vscode.StatusBarAlignment.Left,
  );
  private current?: Run;

  constructor(
    private readonly server: Server,
    subscriptions: vscode.ExtensionContext["subscriptions"],
  ) {
    this.stopButton.name = "MLIR GPU Run";
    this.stopButton.text = "$(debug-stop) Cancel Run";
    this.stopButton.command = "mlir-gpu.cancelRun";
    subscriptions.push(
      this.output,
      this.stopButton,
      registerCommand("mlir-gpu.cancelRun", () =>
        this.current?.cancellation.cancel(),
      ),
      // VS Code may keep a document for minutes after its last tab is closed.
      vscode.window.tabGroups.onDidChangeTabs(({ closed }) => {
        const { current } = this;
        const showsIt = (tab: vscode.Tab) => getUri(tab) === current?.uri;
        if (current && closed.some(showsIt) && !listTabs().some(showsIt)) {
          current.cancellation.cancel();
        }
      }),
      server.onDidCreateClient((client) => {
        client.onNotification(runOutputNotification, ({ uri, text }) => {
          if (uri === this.current?.uri) {
            this.output.append(text);
          }
        });
      }),
    );
  }

  async start(request: Place & { on?: Device }): Promise<void> {
    requireTrust("Running");
    while (this.current) {
      this.current.cancellation.cancel();
      await this.current.ended;
    }
    this.output.clear();
    this.output.show(true);

    const cancellation = new vscode.CancellationTokenSource();
    const result = this.server
      .execute(serverCommands.run, request, cancellation.token)
      .finally(() => {
        this.setCurrent(undefined);
      });
    this.setCurrent({
      uri: request.textDocument.uri,
      cancellation,
      ended: Promise.allSettled([result]),
    });
    await result.catch((error: unknown) => {
      this.output.appendLine(
        `The run has no result: ${describeFailure(error)}`,
      );
      throw error;
    });
  }

  private setCurrent(run: Run | undefined): void {
    this.current = run;
    void vscode.commands.executeCommand(
      "setContext",
      "mlir-gpu.isRunning",
      run !== undefined,
    );
    if (run) {
      this.stopButton.show();
    } else {
      this.stopButton.hide();
    }
  }
}
