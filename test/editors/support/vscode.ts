// Real VS Code with the packaged extension: code-server, shown in Chromium.

import assert from "node:assert/strict";
import { execFileSync, spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import * as path from "node:path";
import { it } from "node:test";
import {
  chromium,
  type Browser,
  type Locator,
  type Page,
} from "playwright-core";
import { editorFile, eventually, Home, patience, root } from "./project";

const quietSettings = {
  "security.workspace.trust.enabled": false,
  "security.workspace.trust.startupPrompt": "never",
  "workbench.startupEditor": "none",
  "workbench.tips.enabled": false,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.welcomePage.walkthroughs.openOnInstall": false,
  "chat.disableAIFeatures": true,
  "git.enabled": false,
  "files.autoSave": "off",
  "files.hotExit": "off",
  "editor.minimap.enabled": false,
  "editor.stickyScroll.enabled": false,
  "extensions.autoCheckUpdates": false,
};

/** For the commands that are used often: the palette costs half a second. */
const shortcuts = {
  revert: { key: "f6", command: "workbench.action.files.revert" },
  hover: { key: "f7", command: "editor.action.showHover" },
  chooseStage: { key: "f4", command: "mlir-gpu.chooseStage" },
};

/** Waits until the text of `where` matches. VS Code draws spaces as U+00A0. */
export async function expectText(
  where: Locator,
  pattern: RegExp,
): Promise<void> {
  await eventually(async () => {
    assert.match(await textOf(where), pattern);
  });
}

export async function expectNoText(
  where: Locator,
  pattern: RegExp,
): Promise<void> {
  await eventually(async () => {
    assert.doesNotMatch(await textOf(where), pattern);
  });
}

export async function textOf(where: Locator): Promise<string> {
  return (await where.allInnerTexts()).join("\n").replaceAll("\u00a0", " ");
}

export class VsCode {
  readonly home = new Home();
  page!: Page;
  private process?: ChildProcess;
  private browser?: Browser;
  private address = "";
  private hasFailed = false;
  private settings: object = quietSettings;

  /** Adds to the user's settings. */
  configure(settings: object): void {
    this.settings = { ...this.settings, ...settings };
    // A remote window takes the settings about a machine from the second.
    for (const side of ["User", "Machine"]) {
      this.home.write(
        `data/${side}/settings.json`,
        JSON.stringify(this.settings),
      );
    }
  }

  private getArguments(...more: string[]): string[] {
    return [
      editorFile("share/code-server/out/node/entry.js"),
      `--user-data-dir=${this.home.path("data")}`,
      `--extensions-dir=${this.home.path("extensions")}`,
      ...more,
    ];
  }

  /** The server is not on PATH, so it must be found where it is installed. */
  private get options() {
    return {
      env: { ...this.home.getEnvironment("/bin"), EXTENSIONS_GALLERY: "{}" },
    };
  }

  async start(extensions: string[] = []): Promise<void> {
    this.configure({});
    this.home.write(
      "data/User/keybindings.json",
      JSON.stringify(Object.values(shortcuts)),
    );
    const node = editorFile("bin/node");
    const installs = [path.join(root, "mlir-gpu.vsix"), ...extensions].map(
      (file) => `--install-extension=${file}`,
    );
    execFileSync(node, this.getArguments(...installs), this.options);

    this.process = spawn(
      node,
      this.getArguments(
        "--bind-addr=127.0.0.1:0",
        "--auth=none",
        "--disable-telemetry",
        "--disable-update-check",
        "--disable-proxy",
      ),
      { ...this.options, detached: true, stdio: ["ignore", "pipe", "ignore"] },
    );
    let log = "";
    this.process.stdout?.on("data", (data: Buffer) => (log += data.toString()));
    this.address = await eventually(
      () =>
        /listening on http:\/\/([\d.:]+)/.exec(log)?.[1] ?? assert.fail(log),
    );

    this.browser = await chromium.launch({
      executablePath: execFileSync("which", ["chromium-headless-shell"])
        .toString()
        .trim(),
      args: ["--disable-gpu", "--disable-quic"],
    });
  }

  /** Opens a window on a folder of the home, with one of its files. */
  async openWindow(
    folder: string,
    file: string,
    viewport = { width: 1500, height: 1100 },
    deviceScaleFactor = 1,
  ): Promise<void> {
    assert.ok(this.browser);
    await Promise.all(
      this.browser.contexts().map((context) => context.close()),
    );
    this.page = await this.browser.newPage({
      viewport,
      deviceScaleFactor,
      reducedMotion: "reduce",
    });
    this.page.setDefaultTimeout(patience);
    const query = new URLSearchParams({
      folder: this.home.path(folder),
      payload: JSON.stringify([
        [
          "openFile",
          `vscode-remote://${this.address}${this.home.path(`${folder}/${file}`)}`,
        ],
      ]),
    });
    await this.page.goto(`http://${this.address}/?${query.toString()}`);
    await this.source.locator(".view-line").first().waitFor();
  }

  /** As a user does it, who gets the same editors back. */
  async reloadWindow(): Promise<void> {
    // With a file to open in its address, a window restores nothing.
    const address = new URL(this.page.url());
    address.searchParams.delete("payload");
    await this.page.evaluate((to) => {
      history.replaceState(null, "", to);
    }, address.href);
    const loaded = this.page.waitForEvent("load");
    await this.runCommand("Developer: Reload Window");
    await loaded;
  }

  async stop(): Promise<void> {
    await this.browser?.close();
    if (this.process?.pid && this.process.exitCode === null) {
      process.kill(-this.process.pid, "SIGKILL");
      await once(this.process, "exit");
    }
    this.home.remove();
  }

  /**
   * A test that leaves a picture of the window in build/ if it fails. Each
   * starts from what the one before has left, so the rest are then skipped.
   */
  step(name: string, body: () => Promise<void>): void {
    it(name, async (test) => {
      if (this.hasFailed) {
        test.skip("an earlier step has failed");
        return;
      }
      try {
        await body();
      } catch (error) {
        await this.page.screenshot({
          path: path.join(root, "build/failures", `${name}.png`),
        });
        this.hasFailed = true;
        throw error;
      }
    });
  }

  get source(): Locator {
    return this.page.locator(".editor-group-container").first();
  }

  get preview(): Locator {
    return this.page.locator('.monaco-editor[data-uri^="mlir-gpu-preview:"]');
  }

  get panel(): Locator {
    return this.page.locator(".part.panel");
  }

  get statusBar(): Locator {
    return this.page.locator(".statusbar");
  }

  get notifications(): Locator {
    return this.page.locator(".notification-list-item");
  }

  get hover(): Locator {
    return this.page.locator(".monaco-hover:visible");
  }

  async press(...keys: string[]): Promise<void> {
    for (const key of keys) {
      await this.page.keyboard.press(key);
    }
  }

  /** Chooses from the picker that is opening. */
  async pick(label: string, typed = label): Promise<void> {
    await this.page.locator(".quick-input-box input:visible").fill(typed);
    await this.page
      .locator(".quick-input-list .label-name")
      .getByText(label, { exact: true })
      .first()
      .click();
  }

  async runCommand(title: string): Promise<void> {
    await this.press("F1");
    await this.pick(title, `>${title}`);
  }

  async pressShortcut(name: keyof typeof shortcuts): Promise<void> {
    await this.press(shortcuts[name].key.toUpperCase());
  }

  async revert(): Promise<void> {
    await this.press("Control+1");
    await this.pressShortcut("revert");
    await this.source.locator(".tab.active:not(.dirty)").waitFor();
  }

  async openFile(name: string): Promise<void> {
    await this.press("Control+1", "Control+P");
    await this.pick(name);
    await expectText(this.source.locator(".tab.active"), new RegExp(name));
  }

  /** Moves the cursor of the source. Both count from 1. */
  async goTo(line: number, column = 1): Promise<void> {
    await this.press("Control+1", "Control+G");
    await this.page
      .locator(".quick-input-box input:visible")
      .fill(`:${line}:${column}`);
    await expectText(
      this.page.locator(".quick-input-list"),
      new RegExp(`line ${line}\\b`),
    );
    await this.press("Enter");
    await expectText(this.statusBar, new RegExp(`Ln ${line},`));
  }

  async hoverAt(line: number, column: number): Promise<void> {
    await this.goTo(line, column);
    await this.pressShortcut("hover");
  }

  /** Clicks a button of an editor's title bar. */
  async clickButton(name: string | RegExp, group = this.source): Promise<void> {
    await group
      .locator(".editor-actions")
      .getByRole("button", { name })
      .click();
  }

  async clickLens(title: string, editor = this.source): Promise<void> {
    await editor
      .locator(".codelens-decoration a", { hasText: title })
      .first()
      .click();
  }
}
