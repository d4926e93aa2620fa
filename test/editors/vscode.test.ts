// A user's work in real VS Code. The steps share one window.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { after, before, describe } from "node:test";
import {
  eventually,
  launchConfig,
  lineOf,
  serverProgram,
  tour,
} from "./support/project";
import { expectNoText, expectText, textOf, VsCode } from "./support/vscode";

function launchIn(name: string, body = ""): string {
  return `func.func @${name}(%m: memref<4xf32>) {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
${body}
    gpu.terminator
  }
  return
}
`;
}

const link = "[click](command:workbench.action.quit)";
const files = {
  "tour.mlir": tour,
  "config.fir": launchConfig,
  "two.mlir": launchIn("first") + launchIn("second"),
  "long.mlir": launchIn(
    "long",
    Array.from({ length: 200 }, (_, i) => `    gpu.printf "line ${i}"`).join(
      "\n",
    ),
  ),
  "bounds.mlir": launchIn(
    "bounds",
    "    %i = arith.constant 9 : index\n    %v = memref.load %m[%i] : memref<4xf32>\n    memref.store %v, %m[%tx] : memref<4xf32>",
  ),
  "endless.mlir": launchIn(
    "endless",
    "    cf.br ^again\n  ^again:\n    %yes = arith.constant true\n    gpu.barrier\n    cf.cond_br %yes, ^again, ^end\n  ^end:",
  ).replace("  %c1", '  vector.print str "started\\n"\n  %c1'),
  "hostile.mlir":
    launchIn("hostile", `    func.call @"\` ${link}"() : () -> ()`) +
    `func.func @"\` ${link}"() { return }`,
  "lit.mlir": "// RUN: mlir-opt %s --convert-arith-to-llvm\n" + launchIn("lit"),
  "notes.md": "```mlir\ngpu.barrier %x\n```\n",
};

describe("VS Code", () => {
  const code = new VsCode();
  const launchLine = lineOf(tour, "gpu.launch blocks");

  /** The lines of an editor that have the extension's mark. */
  async function getMarkedLines(editor: typeof code.source): Promise<string> {
    const text = await editor.evaluate((element) => {
      const tops = [
        ...element.querySelectorAll(
          '.view-overlays [class*="TextEditorDecorationType"]',
        ),
      ].map((mark) => mark.parentElement?.style.top);
      return [...element.querySelectorAll<HTMLElement>(".view-line")]
        .filter((line) => tops.includes(line.style.top))
        .map((line) => line.innerText)
        .join("\n");
    });
    return text.replaceAll("\u00a0", " ").trim();
  }

  async function expectMarked(
    editor: typeof code.source,
    pattern: RegExp,
  ): Promise<void> {
    await eventually(async () => {
      assert.match(await getMarkedLines(editor), pattern);
    });
  }

  /** Highlighting splits a line into spans of several colours. */
  async function expectColours(
    editor: typeof code.source,
    text: string,
  ): Promise<void> {
    await eventually(async () => {
      const spans = editor
        .locator(".view-line", { hasText: text })
        .first()
        .locator("span > span");
      const colours = await spans.evaluateAll((all) =>
        all.map((span) => span.classList[0]),
      );
      assert.ok(new Set(colours).size > 1, `${text} has one colour`);
    });
  }

  async function chooseStage(label: string): Promise<void> {
    await code.pressShortcut("chooseStage");
    await code.pick(label);
  }

  before(async () => {
    for (const [name, text] of Object.entries(files)) {
      code.home.write(`work/${name}`, text);
    }
    await code.start();
    await code.openWindow("work", "tour.mlir");
    await code.runCommand("View: Close Primary Side Bar");
  });
  after(() => code.stop());

  code.step("shows a diagnostic", async () => {
    await code.source
      .locator(".squiggly-info")
      .first()
      .waitFor({ state: "attached" });
    await code.hoverAt(lineOf(tour, "arith.sitofp"), 24);
    await expectText(code.hover, /%count must be a kernel argument/);
  });

  code.step("explains a launch configuration", async () => {
    await code.openFile("config.fir");
    await code.hoverAt(2, 30);
    await expectText(code.hover, /!\$cuf kernel do/);
  });

  code.step("highlights MLIR in Markdown", async () => {
    await code.openFile("notes.md");
    await expectColours(code.source, "gpu.barrier");
  });

  code.step("previews beside the source, read-only", async () => {
    await code.openFile("tour.mlir");
    await code.clickLens("Preview outlined kernel");
    await expectText(code.preview, /gpu\.func @normalize_kernel/);
    await expectColours(code.preview, "gpu.func");
    await code.press("Control+2", "x");
    await expectText(
      code.page.locator(".monaco-editor-overlaymessage"),
      /read-only/,
    );
    await code.press("Escape");
  });

  code.step("marks matching lines from either side", async () => {
    await code.goTo(lineOf(tour, "arith.mulf"));
    await expectMarked(code.preview, /^%y = arith\.mulf .*$/);
    await code.preview.getByText("arith.sitofp").click();
    await expectMarked(code.source, /^%n = arith\.sitofp .*$/);
  });

  code.step("follows typing, and keeps the last good preview", async () => {
    await code.goTo(lineOf(tour, "arith.mulf"), 20);
    await code.press("Delete", "Delete", "Delete");
    await expectText(code.preview, /Stale/);
    assert.match(await textOf(code.preview), /arith\.mulf/);
    await code.page.keyboard.type("add");
    await expectText(code.preview, /%y = arith\.addf/);
    await expectNoText(code.preview, /Stale/);
    await code.revert();
  });

  code.step("switches stages", async () => {
    await code.goTo(1);
    for (const [stage, text] of [
      ["NVVM", "llvm.func"],
      ["LLVM IR", "define"],
      ["PTX", ".target"],
    ] as const) {
      await chooseStage(stage);
      await expectColours(code.preview, text);
    }
  });

  code.step("applies a target from the status bar", async () => {
    await code.statusBar.getByText("sm_90").click();
    await code.pick("sm_80");
    await expectText(code.statusBar, /sm_80/);
    await expectText(code.preview, /\.target sm_80/);
  });

  code.step("shows SASS, or what it lacks for that", async () => {
    const env = code.home.getEnvironment();
    const report = execFileSync(serverProgram, ["doctor"], { env }).toString();
    await chooseStage("SASS");
    await (/(ptxas|nvdisasm): missing/.test(report)
      ? expectText(code.preview, /was not found/)
      : expectColours(code.preview, "IMAD"));
  });

  code.step("previews a pass pipeline", async () => {
    await chooseStage("Pass pipeline");
    await expectText(
      code.page.locator(".quick-input-widget"),
      /--pass-pipeline/,
    );
    await code.page.keyboard.type("convert-scf-to-cf\n");
    await expectText(code.preview, /cf\.cond_br/);
  });

  code.step(
    "outlines from the light bulb, and undoes that in one step",
    async () => {
      await code.goTo(launchLine, 3);
      await code.press("Control+.");
      const menu = code.page.locator(".action-widget");
      for (const title of [
        /Outline this launch/,
        /Preview outlined kernel/,
        /Run on simulator/,
      ]) {
        await expectText(menu, title);
      }
      await code.press("Enter");
      await expectText(code.source, /gpu\.launch_func @normalize_kernel/);
      await code.press("Control+Z");
      await expectText(code.source, /gpu\.launch blocks/);
      await eventually(async () => {
        assert.equal(await code.source.locator(".tab.dirty").count(), 0);
      });
    },
  );

  code.step("shows the outlining as a diff, and applies it", async () => {
    await code.goTo(1);
    await code.runCommand("MLIR GPU: Show Outlining as a Diff");
    await expectText(code.notifications, /Outline this launch/);
    await code.source.locator(".tab.active").click({ button: "middle" });
    await expectNoText(code.notifications, /Outline this launch/);
    await code.statusBar.locator("#status\\.notifications").click();
    await code.notifications.getByRole("button", { name: "Apply" }).click();
    await expectText(code.notifications, /that diff is closed/);
    await code.runCommand("Notifications: Clear All Notifications");

    await code.goTo(launchLine, 3);
    await code.runCommand("MLIR GPU: Show Outlining as a Diff");
    await expectText(
      code.source.locator(".editor.modified"),
      /gpu\.container_module/,
    );
    assert.equal(await code.source.locator(".tab.dirty").count(), 0);
    await code.notifications.getByRole("button", { name: "Apply" }).click();
    await expectNoText(code.source.locator(".tabs-container"), /outlined/);
    await expectText(code.source, /gpu\.launch_func @normalize_kernel/);
    await code.revert();
  });

  code.step("offers all of a launch's actions before its summary", async () => {
    await expectText(
      code.source.locator(".codelens-decoration"),
      /Preview outlined kernel.*Outline this launch.*Run on GPU.*Run on simulator.*grid/s,
    );
  });

  code.step("follows the cursor unless it is pinned", async () => {
    await code.openFile("two.mlir");
    await code.clickLens("Preview outlined kernel");
    await expectText(code.preview, /@first_kernel/);
    await code.goTo(14);
    await expectText(code.preview, /@second_kernel/);
    await code.clickLens("Pin", code.preview);
    await expectText(code.preview, /Pinned/);
    await code.goTo(5);
    await code.press("Enter", "Enter");
    await expectText(
      code.preview,
      /two\.mlir:14[^]*@second_kernel|@second_kernel[^]*two\.mlir:14/,
    );
    await code.revert();
  });

  code.step("keeps a pin through a change on disk, and a reload", async () => {
    await expectText(code.preview, /two\.mlir:12/);
    code.home.write(
      "work/two.mlir",
      launchIn("zeroth") + files["two.mlir"] + launchIn("third"),
    );
    await expectText(code.preview, /two\.mlir:21/);
    await code.reloadWindow();
    await expectText(code.preview, /Pinned/);
    await expectText(code.preview, /@second_kernel/);
  });

  code.step("outlines what a focused preview shows", async () => {
    await code.goTo(4);
    await code.press("Control+2");
    await code.runCommand("MLIR GPU: Outline This Launch");
    await expectText(code.source, /launch_func @second_kernel/);
    await code.clickLens("Pinned", code.preview);
    await code.goTo(5);
    await expectText(code.preview, /@zeroth_kernel/);
    await code.revert();
  });

  code.step("names a RUN line's pipeline, and follows it", async () => {
    await code.openFile("lit.mlir");
    await code.source.locator(".codicon-gutter-lightbulb").waitFor();
    await code.press("Control+.");
    await expectText(code.page.locator(".action-widget"), /RUN line's passes/);
    await code.press("Enter");
    await expectText(code.preview, /After convert-arith-to-llvm/);
    await code.press("End");
    await code.page.keyboard.type(" --cse");
    await expectText(code.preview, /After convert-arith-to-llvm,cse/);
    await chooseStage("Outlined");
    await expectText(code.preview, /@lit_kernel/);
    await code.revert();
  });

  code.step("keeps the preview's scroll position while typing", async () => {
    await code.openFile("long.mlir");
    await code.goTo(155, 21);
    const line = code.preview.locator(".view-line", { hasText: "line 150" });
    await line.waitFor();
    await code.preview.hover();
    const top = (await line.boundingBox())?.y;
    await code.page.mouse.wheel(0, 200);
    const box = await eventually(async () => {
      const scrolled = await line.boundingBox();
      assert.notEqual(scrolled?.y, top);
      return scrolled;
    });
    await code.page.keyboard.type("edited");
    await expectText(code.preview, /lineedited 150/);
    const after = await code.preview
      .locator(".view-line", { hasText: "lineedited" })
      .boundingBox();
    assert.equal(after?.y, box?.y);
  });

  code.step("says why a scrolled preview is stale", async () => {
    await code.page.keyboard.type('"');
    await expectText(code.statusBar, /Stale preview: the launch has an error/);
    await code.revert();
    await expectNoText(code.statusBar, /Stale/);
  });

  code.step("shows a short stage after a scrolled one", async () => {
    await chooseStage("Resources");
    await expectText(code.preview, /registers|was not found/);
    await expectText(code.preview, /Resources/);
    await chooseStage("Outlined");
  });

  code.step("runs, and shows the result", async () => {
    await code.openFile("tour.mlir");
    await code.clickLens("Run on simulator");
    await expectText(code.panel, /CPU simulator[^]*%matrix: 64x256xf32 = \[\d/);
  });

  code.step("sends runs where the status bar says", async () => {
    await code.statusBar.getByText(/\(no GPU\)|\(auto\)/).click();
    await code.pick("Simulator");
    await expectText(code.statusBar, /Simulator$/m);
  });

  code.step("streams a run's output, and cancels it", async () => {
    await code.openFile("endless.mlir");
    await code.runCommand("MLIR GPU: Run");
    await expectText(code.panel, /started/);
    await code.statusBar.getByText("Cancel Run").click();
    await expectText(code.panel, /cancelled/);
    await expectNoText(code.statusBar, /Cancel Run/);
  });

  code.step("ends a run whose file is closed", async () => {
    await code.clickButton("Run");
    await expectText(code.statusBar, /Cancel Run/);
    await code.source.locator(".tab.active").click({ button: "middle" });
    await expectNoText(code.statusBar, /Cancel Run/);
    await expectText(code.panel, /cancelled/);
  });

  code.step("puts a run's findings in Problems", async () => {
    await code.openFile("bounds.mlir");
    await code.clickLens("Run on simulator");
    await expectText(code.panel, /out of bounds/);
    await code.runCommand("Problems: Focus on Problems View");
    await expectText(code.panel, /out-of-bounds/);
  });

  code.step("makes no link of a file's text", async () => {
    await code.openFile("hostile.mlir");
    await code.hoverAt(3, 5);
    await expectText(code.hover, /click\]\(command/);
    assert.equal(
      await code.hover.locator("a", { hasText: "click" }).count(),
      0,
    );
    await code.press("Escape");
    code.home.write(
      "work/.vscode/settings.json",
      JSON.stringify({ "mlir-gpu.arch": link }),
    );
    await expectText(code.notifications, /click/);
    assert.equal(
      await code.notifications.locator("a", { hasText: "click" }).count(),
      0,
    );
    await expectText(code.statusBar, /sm_90/);
    code.home.write("work/.vscode/settings.json", "{}");
  });

  code.step("leads through the walkthrough", async () => {
    await code.runCommand("View: Close All Editor Groups");
    await code.runCommand("Welcome: Open Walkthrough...");
    await code.pick("Get Started with MLIR GPU");
    const step = async (title: string, button: string) => {
      await code.page
        .locator(".getting-started-step .step-title", { hasText: title })
        .click();
      await code.page
        .locator(".getting-started-step .monaco-button", { hasText: button })
        .click();
    };
    const editors = code.page.locator(".part.editor");
    await step("Open an example", "Open Example");
    await expectText(editors, /gpu\.launch blocks/);
    await code.press("Control+Home");
    await step("Preview its kernel", "Preview Kernel");
    await expectText(code.preview, /gpu\.func @normalize_kernel/);
    await step("Outline the launch", "Outline This Launch");
    await expectNoText(editors, /gpu\.launch blocks/);
    await step("Run it", "Run");
    await expectText(code.panel, /%matrix: 64x256xf32/);
  });
});
