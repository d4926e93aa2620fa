// Finds and starts the server, and starts it again when it must.

import { spawn, type ChildProcess } from "node:child_process";
import { isDeepStrictEqual } from "node:util";
import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";
import { Client } from "./client";
import { registerCommand, showFailure, withoutLinks } from "./messages";
import { findProgram, serverName } from "./paths";
import {
  getSettings,
  getStartSettings,
  getSurroundings,
  section,
  type StartSettings,
} from "./settings";

const howToGet =
  `Build ${serverName} as its README says, which installs it in ~/.local/bin, ` +
  `or name it in ${section}.serverPath.`;

const seeLog = 'See "MLIR GPU: Show Server Log".';

/** A server that crashes this often within that time is left stopped. */
const crashLimit = { count: 5, milliseconds: 3 * 60 * 1000 };

/** The exit status for flags or files that the server cannot take. */
const usageStatus = 2;

export class Server {
  private crashTimes: number[] = [];
  private client?: Client;
  private startedWith?: StartSettings;
  /** Starts and stops happen one after the other. */
  private ready = Promise.resolve();
  private readonly log = vscode.window.createOutputChannel("MLIR GPU", {
    log: true,
  });
  private readonly created = new vscode.EventEmitter<Client>();
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidCreateClient = this.created.event;
  /** It has started or stopped, or its settings have changed. */
  readonly onDidChange = this.changed.event;

  constructor(subscriptions: vscode.ExtensionContext["subscriptions"]) {
    const applySettings = () => this.applySettings().catch(showFailure);
    subscriptions.push(
      this.log,
      registerCommand("mlir-gpu.restartServer", () => this.restart()),
      registerCommand("mlir-gpu.showLog", () => {
        this.log.show();
      }),
      vscode.workspace.onDidGrantWorkspaceTrust(applySettings),
      vscode.workspace.onDidChangeConfiguration((event) => {
        if (event.affectsConfiguration(section)) {
          void applySettings();
        }
      }),
    );
  }

  get isRunning(): boolean {
    return this.client?.isRunning() ?? false;
  }

  get hasStopped(): boolean {
    return !this.isRunning && this.client?.state !== lsp.State.Starting;
  }

  async request<Params, Result>(
    type: lsp.RequestType<Params, Result, unknown>,
    params: lsp.RequestParam<Params>,
    token?: vscode.CancellationToken,
  ): Promise<Result> {
    const client = await this.getClient();
    try {
      return await client.sendRequest(type, params, token);
    } catch (error) {
      const isLost =
        !(error instanceof lsp.ResponseError) ||
        error.code === lsp.ErrorCodes.PendingResponseRejected ||
        error.code === lsp.ErrorCodes.MessageWriteError;
      throw isLost
        ? new Error(`the server stopped before it was done. ${seeLog}`)
        : error;
    }
  }

  execute(
    command: string,
    argument: unknown,
    token?: vscode.CancellationToken,
  ): Promise<unknown> {
    return this.request(
      lsp.ExecuteCommandRequest.type,
      { command, arguments: [argument] },
      token,
    );
  }

  async convertEdit(edit: lsp.WorkspaceEdit): Promise<vscode.WorkspaceEdit> {
    return (await this.getClient()).protocol2CodeConverter.asWorkspaceEdit(
      edit,
    );
  }

  private async getClient(): Promise<Client> {
    await this.ready;
    if (!this.client) {
      throw new Error(`the server is not running. ${howToGet}`);
    }
    if (!this.client.isRunning()) {
      throw new Error(`the server has stopped. ${seeLog}`);
    }
    return this.client;
  }

  restart(): Promise<void> {
    const settings = (this.startedWith = getStartSettings());
    this.ready = this.ready
      .then(() => this.stop())
      .then(() => this.start(settings))
      .catch(showFailure);
    return this.ready;
  }

  async stop(): Promise<void> {
    const { client } = this;
    this.client = undefined;
    // A server that has failed cannot be asked to stop, and need not be.
    await client?.dispose().catch(() => undefined);
    client?.process.kill();
  }

  private async applySettings(): Promise<void> {
    if (!isDeepStrictEqual(this.startedWith, getStartSettings())) {
      await this.restart();
    } else if (!this.hasStopped) {
      await this.client?.sendNotification(
        lsp.DidChangeConfigurationNotification.type,
        { settings: getSettings() },
      );
      this.changed.fire();
    }
  }

  private async start({
    serverPath,
    args,
    toolkit,
    cwd,
  }: StartSettings): Promise<void> {
    const around = getSurroundings();
    const chosen = serverPath ? findProgram(serverPath, around) : undefined;
    const command = chosen ?? findProgram(serverName, around);
    if (!command) {
      this.changed.fire();
      void this.reportMissing(serverPath);
      return;
    }
    if (serverPath && !chosen && vscode.workspace.isTrusted) {
      void vscode.window.showWarningMessage(
        withoutLinks(
          `${section}.serverPath is not a program: ${serverPath}. Using ${command}.`,
        ),
      );
    }

    this.log.info(`Starting ${[command, ...args].join(" ")}`);
    const env = { ...process.env, ...(toolkit && { CUDA_HOME: toolkit }) };
    const child = spawn(command, args, { cwd, env });
    this.client = new Client(child, this.log);
    this.watch(child);
    this.client.onDidChangeState(() => {
      this.changed.fire();
    });
    this.created.fire(this.client);
    // If this fails, the end of the process says why.
    await this.client.start().catch(() => undefined);
  }

  private watch(child: ChildProcess): void {
    let lastWords = "";
    child.stderr?.on("data", (data: Buffer) => {
      lastWords = (lastWords + data.toString()).slice(-2000);
    });
    child.on("error", (error) => (lastWords = error.message));
    child.on("close", (status, signal) => {
      if (child !== this.client?.process) {
        return;
      }
      this.log.error(`The server ended with ${signal ?? `status ${status}`}`);
      const now = Date.now();
      this.crashTimes = [...this.crashTimes, now].filter(
        (time) => now - time < crashLimit.milliseconds,
      );
      const cause = lastWords.replace(`${serverName}: error: `, "").trim();
      if (status === usageStatus || child.pid === undefined) {
        void this.offerCures(
          `The MLIR GPU server cannot start: ${cause}`,
          section,
        );
      } else if (this.crashTimes.length >= crashLimit.count) {
        this.crashTimes = [];
        const last = cause.split("\n").at(-1) ?? "";
        void this.offerCures(
          `The MLIR GPU server keeps crashing. ${seeLog} ${last}`,
          section,
        );
      } else {
        void this.restart();
      }
    });
  }

  private reportMissing(serverPath: string): Promise<void> {
    const places = `${serverPath ? `at ${serverPath}, ` : ""}on PATH or in ~/.local/bin`;
    return this.offerCures(
      `The MLIR GPU server was not found ${places}. ${howToGet}`,
      `${section}.serverPath`,
    );
  }

  private async offerCures(message: string, setting: string): Promise<void> {
    const answer = await vscode.window.showErrorMessage(
      withoutLinks(message),
      "Open Settings",
      "Try Again",
    );
    if (answer === "Open Settings") {
      await vscode.commands.executeCommand(
        "workbench.action.openSettings",
        setting,
      );
    } else if (answer) {
      await this.restart();
    }
  }
}
