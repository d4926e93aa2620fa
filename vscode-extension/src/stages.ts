// The forms in which a kernel can be previewed.

import * as vscode from "vscode";
import type { StageChoice } from "./protocol";
import { getSettings } from "./settings";

interface Stage extends vscode.QuickPickItem {
  name: string;
  language: string;
}

const outlined: Stage = {
  name: "outlined",
  label: "Outlined",
  description: "the gpu.module and its gpu.launch_func",
  language: "mlir",
};

const stages: Stage[] = [
  outlined,
  {
    name: "nvvm",
    label: "NVVM",
    description: "the llvm and nvvm dialects",
    language: "mlir",
  },
  {
    name: "llvm",
    label: "LLVM IR",
    description: "after optimization",
    language: "mlir-gpu-llvm",
  },
  {
    name: "ptx",
    label: "PTX",
    description: "what the driver is given",
    language: "mlir-gpu-ptx",
  },
  {
    name: "sass",
    label: "SASS",
    description: "machine code; needs the CUDA toolkit",
    language: "mlir-gpu-sass",
  },
  {
    name: "resources",
    label: "Resources",
    description: "registers, spills and occupancy",
    language: "plaintext",
  },
  {
    name: "passes",
    label: "Pass pipeline",
    description: "the function after passes of your choice",
    language: "mlir",
  },
];

export function getStage({ stage = outlined.name }: StageChoice): Stage {
  return (
    stages.find(({ name }) => name === stage) ?? {
      name: stage,
      label: stage,
      language: "plaintext",
    }
  );
}

/** `pipeline` is the one that is shown now. */
export async function pickStage(
  current: StageChoice,
  pipeline: string | undefined,
): Promise<StageChoice | undefined> {
  const picked = await vscode.window.showQuickPick(stages, {
    title: "Preview stage",
    placeHolder: `Now: ${getStage(current).label}`,
  });
  if (picked?.name !== "passes") {
    return picked && { stage: picked.name };
  }
  const setting = getSettings().get<string>("passes");
  const passes = await vscode.window.showInputBox({
    title: "Pass pipeline",
    prompt: "As for mlir-opt's --pass-pipeline",
    placeHolder: "canonicalize,cse",
    value: pipeline ?? setting,
  });
  if (!passes) {
    return undefined;
  }
  // Left as it was, it goes on following the RUN line or the setting.
  if (passes === pipeline) {
    return current;
  }
  return { stage: picked.name, ...(passes !== setting && { passes }) };
}
