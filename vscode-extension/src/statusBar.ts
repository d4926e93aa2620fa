// The target and the device in the status bar, and their pickers.

import { execFile } from "node:child_process";
import { promisify } from "node:util";
import * as vscode from "vscode";
import { contributes } from "../package.json";
import { registerCommand } from "./messages";
import { targetRequest } from "./protocol";
import type { Server } from "./server";
import { changeSetting, getDevice, getSettings, section } from "./settings";

const { properties } = contributes.configuration;
const defaultTarget = "sm_90";

interface Choice extends vscode.QuickPickItem {
  value: string;
}

const targets: Choice[] = properties["mlir-gpu.arch"].enum.map((value) =>
  value
    ? { value, label: value }
    : {
        value,
        label: "Default",
        description: `each module's own, or else ${defaultTarget}; a run takes what suits its GPU`,
      },
);

const devices: Choice[] = [
  { value: "auto", label: "Automatic" },
  { value: "gpu", label: "GPU" },
  { value: "sim", label: "Simulator" },
].map((choice, index) => ({
  ...choice,
  description: properties["mlir-gpu.runOn"].enumDescriptions[index],
}));

async function choose(
  setting: string,
  title: string,
  choices: Choice[],
): Promise<void> {
  const settings = getSettings();
  const current = choices.find(({ value }) => value === settings.get(setting));
  const picked = await vscode.window.showQuickPick(choices, {
    title,
    placeHolder: current && `Now: ${current.label}`,
  });
  if (picked) {
    await changeSetting(settings, setting, picked.value);
  }
}

async function hasGpu(program: string): Promise<boolean> {
  const { stdout } = await promisify(execFile)(program, ["doctor"]);
  return /^GPU: (?!missing)/m.test(stdout);
}

function describeDevice(isGpuFound: boolean | undefined): string {
  const device = getDevice();
  if (!vscode.workspace.isTrusted) {
    return "$(shield) No runs";
  }
  if (device === "sim") {
    return "Simulator";
  }
  if (getSettings().get("launcher")) {
    return "GPU (launcher)";
  }
  if (device === "gpu") {
    return "GPU";
  }
  return isGpuFound === undefined
    ? "Automatic"
    : isGpuFound
      ? "GPU (auto)"
      : "Simulator (no GPU)";
}

function createItem(
  name: string,
  command: string,
  priority: number,
): vscode.StatusBarItem {
  const item = vscode.window.createStatusBarItem(
    command,
    vscode.StatusBarAlignment.Right,
    priority,
  );
  item.name = item.tooltip = name;
  item.command = command;
  return item;
}

export function registerStatusBar(server: Server): vscode.Disposable {
  const target = createItem(
    "MLIR GPU: the target",
    "mlir-gpu.chooseTarget",
    102,
  );
  const device = createItem(
    "MLIR GPU: where runs go",
    "mlir-gpu.chooseDevice",
    101,
  );
  const stopped = createItem(
    "Start the MLIR GPU server",
    "mlir-gpu.restartServer",
    101,
  );
  stopped.text = "$(warning) MLIR GPU server stopped";
  let isGpuFound: boolean | undefined;

  function update(): void {
    device.text = describeDevice(isGpuFound);
    const isWanted = vscode.window.visibleTextEditors.some(
      ({ document }) => document.languageId === "mlir",
    );
    for (const item of [target, device, stopped]) {
      if (isWanted && server.hasStopped === (item === stopped)) {
        item.show();
      } else {
        item.hide();
      }
    }
  }

  /** The server may have rejected the setting. */
  async function askForTarget(): Promise<void> {
    const { arch } = await server.request(targetRequest, {});
    const wanted = getSettings().get<string>("arch", "") || arch;
    target.text = `$(${wanted === arch ? "chip" : "warning"}) ${arch}`;
    target.tooltip =
      wanted === arch
        ? target.name
        : `${section}.arch is ignored, as the server does not know ${wanted}`;
  }

  return vscode.Disposable.from(
    target,
    device,
    stopped,
    registerCommand("mlir-gpu.chooseTarget", () =>
      choose("arch", "Target", targets),
    ),
    registerCommand("mlir-gpu.chooseDevice", () =>
      choose("runOn", "Where runs go", devices),
    ),
    vscode.window.onDidChangeVisibleTextEditors(update),
    server.onDidChange(() => {
      update();
      if (server.isRunning) {
        askForTarget().catch(() => undefined);
      }
    }),
    server.onDidCreateClient(async ({ process }) => {
      isGpuFound = await hasGpu(process.spawnfile).catch(() => undefined);
      update();
    }),
  );
}
