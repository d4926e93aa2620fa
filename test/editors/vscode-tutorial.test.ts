// docs/tutorial.md in real VS Code, by typing, lenses and buttons alone. What
// is typed and what is expected both come from that page.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, describe } from "node:test";
import { eventually, lineOf, readProjectFile } from "./support/project";
import { expectNoText, expectText, textOf, VsCode } from "./support/vscode";

const tutorial = readProjectFile("docs/tutorial.md");
const program = /```mlir swap\.mlir\n(.*?)\n```/s.exec(tutorial)?.[1] ?? "";

/** The lines that the tutorial shows after the nth use of a command. */
function getOutput(command: string, nth = 0): string[] {
  const rest = tutorial.split(`$ mlir-gpu-lsp ${command}\n`)[nth + 1];
  assert.ok(rest, `the tutorial has no ${command}`);
  return rest
    .slice(0, rest.indexOf("\n```"))
    .split("\n")
    .filter((line) => line && line !== "...");
}

describe("The tutorial", () => {
  const code = new VsCode();
  const suggestions = () => code.page.locator(".suggest-widget.visible");

  async function expectLines(where: typeof code.panel, lines: string[]) {
    // An editor wraps long lines.
    const squeeze = (text: string) => text.replace(/\s/g, "");
    await eventually(async () => {
      const shown = await textOf(where);
      for (const line of lines) {
        assert.ok(squeeze(shown).includes(squeeze(line)), `${line}\n${shown}`);
      }
    });
  }

  /** A busy editor drops suggestions that come late, so this types again. */
  async function waitForSuggestions(lastKey: string): Promise<void> {
    await eventually(async () => {
      await code.press("Backspace", lastKey);
      await suggestions().waitFor({ timeout: 1000 });
    });
  }

  /** Types a line, and pauses until its last word has its suggestions. */
  async function typeLine(line: string): Promise<void> {
    await code.page.keyboard.type(line.trim());
    if (/: index$/.test(line)) {
      await waitForSuggestions("x");
    }
  }

  async function run(nth: number): Promise<void> {
    await code.clickLens("Run on simulator");
    await expectLines(code.panel, getOutput("run --on sim swap.mlir", nth));
  }

  before(async () => {
    code.home.write("work/swap.mlir", "");
    await code.start();
    await code.openWindow("work", "swap.mlir");
    await expectText(code.statusBar, /sm_90/);
  });
  after(() => code.stop());

  code.step("takes the kernel key by key", async () => {
    const lines = program.split("\n");
    const getIndentation = (line = "") => /^ */.exec(line)?.[0] ?? "";
    await code.source.locator(".view-lines").click();
    for (const [index, line] of lines.entries()) {
      if (index) {
        await code.press("Enter");
      }
      const indentation = getIndentation(line);
      // The editor may move a brace under the line that opened it.
      if (line.trim() === "}") {
        await code.press("}", "ArrowLeft", "Space", "Shift+Home", "Backspace");
        await code.page.keyboard.type(indentation);
        await code.press("End");
        continue;
      }
      // Its guess at the indentation holds unless that changes.
      if (indentation !== getIndentation(lines[index - 1])) {
        await code.press("Shift+Home");
        await code.page.keyboard.insertText(indentation);
      }
      await typeLine(line);
      // The editor adds a closing brace, but not always on a busy machine.
      if (line.endsWith("{")) {
        await code.press("Delete");
      }
    }
    await code.press("Control+S");
    await eventually(() => {
      assert.equal(
        readFileSync(code.home.path("work/swap.mlir"), "utf8"),
        program,
      );
    });
  });

  code.step("shows what the kernel takes from the host", async () => {
    const [finding = ""] = getOutput("check swap.mlir");
    await code.hoverAt(10, 33);
    await expectLines(code.hover, [
      finding.replace(/.*information: | \[.*/g, ""),
    ]);
    await code.press("Escape");

    await code.hoverAt(lineOf(program, "gpu.launch"), 5);
    const argument = code.hover.getByText("%half: index");
    await argument.waitFor();
    const [item, hover] = [
      await argument.boundingBox(),
      await code.hover.first().boundingBox(),
    ];
    assert.ok(item && hover && item.y + item.height < hover.y + hover.height);
    assert.equal(
      await argument.evaluate((span) => span.getClientRects().length),
      1,
    );
    await code.press("Escape");
  });

  code.step("finds the race, and loses it with the barrier", async () => {
    await run(0);
    await code.source
      .locator(".squiggly-error")
      .first()
      .waitFor({ state: "attached" });
    await code.goTo(lineOf(program, "memref.load"));
    await code.press("End", "Enter");
    await code.page.keyboard.type("gpu.barr");
    await waitForSuggestions("r");
    await code.source
      .locator(".squiggly-error")
      .first()
      .waitFor({ state: "attached" });
    await expectText(code.source, /Run on simulator/);
    await code.press("Tab");
    await expectText(code.source, /gpu\.barrier$/m);
    await run(1);
    assert.equal(await code.source.locator(".squiggly-error").count(), 0);
  });

  code.step("previews the kernel and its PTX", async () => {
    await code.goTo(1);
    await code.clickButton(/Preview Kernel/);
    await expectLines(code.preview, getOutput("preview swap.mlir --line 8"));
    await code.statusBar.getByText("sm_90").click();
    await code.pick("sm_80");
    await code.clickLens("Outlined", code.preview);
    await code.pick("PTX");
    await expectText(code.preview, /ld\.global|\.target/);
    await code.preview.locator(".view-lines").click();
    await code.press("Control+Home");
    await expectLines(
      code.preview,
      getOutput("preview swap.mlir --line 8 --stage ptx --arch sm_80"),
    );
  });

  code.step("outlines it, and runs it from the kernel", async () => {
    await code.clickLens("Outline this launch");
    await expectText(code.source, /gpu\.func @swap_kernel/);
    await expectNoText(code.source, /Outline this launch/);
    await code.panel.getByRole("button", { name: "Clear Output" }).click();
    await expectNoText(code.panel, /Calling/);
    await run(2);
  });
});
