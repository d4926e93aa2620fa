// How the extension finds its server and keeps it, whom it trusts, and how it
// lives beside LLVM's.

import assert from "node:assert/strict";
import { existsSync, readFileSync, renameSync } from "node:fs";
import { after, before, describe } from "node:test";
import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";
import { eventually, lineOf, serverProgram, tour } from "./support/project";
import { expectNoText, expectText, textOf, VsCode } from "./support/vscode";

describe("VS Code's setup", () => {
  const code = new VsCode();
  const { home } = code;

  /** A server that notes its process id and how it was started. */
  function writeServer(name: string): void {
    home.write(
      name,
      `#!/bin/sh\n[ "$1" = doctor ] || echo "$$ $CUDA_HOME $*" >"$0.started"\nexec '${serverProgram}' "$@"\n`,
      0o755,
    );
  }
  const readStart = (name: string) =>
    readFileSync(home.path(`${name}.started`), "utf8");

  async function packageStandIn(): Promise<string> {
    const manifest = {
      publisher: "llvm-vs-code-extensions",
      name: "vscode-mlir",
      version: "0.0.1",
      engines: { vscode: "^1.91.0" },
      main: "main.js",
      files: ["main.js"],
      activationEvents: ["onLanguage:mlir"],
      contributes: {
        languages: [{ id: "mlir", extensions: [".mlir"] }],
        configuration: {
          properties: { "mlir.server_path": { type: "string" } },
        },
      },
    };
    home.write("llvm/package.json", JSON.stringify(manifest));
    await build({
      entryPoints: [`${__dirname}/support/llvmStandIn.ts`],
      outfile: home.path("llvm/main.js"),
      bundle: true,
      platform: "node",
      external: ["vscode"],
    });
    const packagePath = home.path("llvm.vsix");
    await createVSIX({
      cwd: home.path("llvm"),
      packagePath,
      dependencies: false,
      skipLicense: true,
      allowMissingRepository: true,
    });
    return packagePath;
  }

  before(async () => {
    home.write("work/tour.mlir", tour);
    renameSync(home.server, home.path("hidden"));
    await code.start([await packageStandIn()]);
    await code.openWindow("work", "tour.mlir");
  });
  after(() => code.stop());

  code.step("says how to get a missing server, and tries again", async () => {
    await expectText(code.notifications, /server was not found[^]*README/);
    await expectText(code.statusBar, /server stopped/);
    renameSync(home.path("hidden"), home.server);
    await code.notifications.getByRole("button", { name: "Try Again" }).click();
    await expectText(code.source, /Preview outlined kernel/);
    await expectNoText(code.statusBar, /server stopped/);
  });

  code.step("takes up a new server path and toolkit at once", async () => {
    writeServer("work/server");
    code.configure({
      "mlir-gpu.serverPath": "${workspaceFolder}/server",
      "mlir-gpu.toolkit": "~/cuda",
    });
    await eventually(() => {
      assert.ok(readStart("work/server").includes(home.path("cuda")));
    });
  });

  code.step("starts the server again after a crash", async () => {
    await expectText(code.source, /Preview outlined kernel/);
    await code.goTo(lineOf(tour, "arith.mulf"), 20);
    await code.runCommand("MLIR GPU: Preview Kernel");
    await expectText(code.preview, /arith\.mulf/);
    process.kill(parseInt(readStart("work/server")), "SIGKILL");
    await code.press("Delete", "Delete", "Delete", "a", "d", "d");
    await expectText(code.preview, /arith\.addf/);
    await code.revert();
  });

  code.step("says that the server died in a run", async () => {
    home.write(
      "work/endless.mlir",
      'func.func @main() {\nvector.print str "started\\n"\ncf.br ^a\n^a:\ncf.br ^a\n}',
    );
    await code.openFile("endless.mlir");
    await code.clickButton("Run");
    await expectText(code.panel, /started/);
    process.kill(parseInt(readStart("work/server")), "SIGKILL");
    await expectText(
      code.notifications,
      /the server stopped before it was done/,
    );
    await expectNoText(code.statusBar, /Cancel Run/);
  });

  code.step("names a file that the server cannot load, once", async () => {
    code.configure({ "mlir-gpu.irdlFiles": ["~/none.irdl"] });
    await expectText(
      code.notifications,
      /cannot start: \S*none\.irdl.*No such file/,
    );
    await expectText(code.statusBar, /server stopped/);
    assert.doesNotMatch(await textOf(code.notifications), /crash|connection/);
    code.configure({ "mlir-gpu.irdlFiles": [] });
    await expectNoText(code.statusBar, /server stopped/);
  });

  code.step(
    "works in LLVM's extension too, and offers once to turn that off",
    async () => {
      code.configure({ "mlir.server_path": serverProgram });
      await code.openWindow("work", "tour.mlir");
      await expectText(code.statusBar, /LLVM's client is on/);
      await eventually(async () => {
        assert.equal(
          (await textOf(code.source)).match(/Preview outlined kernel/g)?.length,
          2,
        );
      });
      await code.notifications
        .getByRole("button", { name: "Turn It Off" })
        .click();
      await expectText(code.statusBar, /LLVM's client is off/);

      code.configure({ "mlir.server_path": serverProgram });
      await code.page.reload();
      await expectText(code.statusBar, /LLVM's client is on/);
      await expectText(code.statusBar, /\(no GPU\)|\(auto\)/);
      assert.doesNotMatch(
        await textOf(code.notifications),
        /Turn that server off/,
      );
    },
  );

  code.step("starts nothing that an untrusted workspace names", async () => {
    home.write("stranger/tour.mlir", tour);
    // The user's own setting names the first.
    writeServer("stranger/server");
    writeServer("stranger/named");
    renameSync(home.server, home.path("hidden"));
    writeServer(".local/bin/mlir-gpu-lsp");
    home.write(
      "stranger/.vscode/settings.json",
      JSON.stringify({
        "mlir-gpu.serverPath": home.path("stranger/named"),
        "mlir-gpu.toolkit": home.path("stranger/cuda"),
        "mlir-gpu.dialectPlugins": [home.path("stranger/dialect.so")],
        "mlir-gpu.passPlugins": [home.path("stranger/pass.so")],
        "mlir-gpu.arch": "sm_86",
      }),
    );
    code.configure({ "security.workspace.trust.enabled": true });
    await code.openWindow("stranger", "tour.mlir");
    await expectText(code.statusBar, /Restricted Mode/);
    await expectText(code.statusBar, /sm_86/);

    await code.clickLens("Preview outlined kernel");
    await expectText(code.preview, /gpu\.func @normalize_kernel/);
    await code.clickLens("Run on simulator");
    await expectText(code.notifications, /Running needs a trusted workspace/);
    assert.doesNotMatch(readStart(".local/bin/mlir-gpu-lsp"), /stranger/);
    assert.ok(!existsSync(home.path("stranger/server.started")));
    assert.ok(!existsSync(home.path("stranger/named.started")));
  });

  code.step("takes the workspace's settings once it is trusted", async () => {
    await code.runCommand("Workspaces: Manage Workspace Trust");
    await code.page
      .getByRole("button", { name: /^Trust\b/ })
      .first()
      .click();
    await eventually(() => {
      assert.match(
        readStart("stranger/named"),
        /stranger\/cuda --load-dialect-plugin=\S+dialect\.so --load-pass-plugin=\S+pass\.so/,
      );
    });
  });
});
