// Runs one of the loops in a browser on a desktop of its own, behind guard.
import { spawn } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { fileURLToPath } from "node:url";
import { startMock } from "./mock/server.mjs";

const USAGE = `usage: node start.mjs [VENDOR]          against the mock
       node start.mjs VENDOR URL TASK   with your own key
VENDOR is anthropic, openai or gemini.`;

/**
 * @param {string} message
 * @returns {never}
 */
function refuse(message) {
  console.error(message);
  process.exit(2);
}

const args = process.argv.slice(2);
let [vendor = "anthropic", page, task] = args;
if (!["anthropic", "openai", "gemini"].includes(vendor) || args.length === 2 || args.length > 3) refuse(USAGE);

// The agent's sandbox gets only the variables that are named.
let variables;
if (task === undefined) {
  page = await startMock();
  task = "Find my note about the launch.";
  variables = [`BASE_URL=${page}`, "API_KEY=mock"];
} else {
  const key = `${vendor.toUpperCase()}_API_KEY`;
  if (!process.env[key]) refuse(`Set ${key} to your key.`);
  if (!/^https?:\/\//.test(page) || !URL.canParse(page)) refuse(`The URL must be whole, and start with http:// or https://.\n${USAGE}`);
  // A key may be for a gateway, which the SDK finds in a variable of its own.
  const gateway = `${vendor === "gemini" ? "GOOGLE_" : ""}${vendor.toUpperCase()}_BASE_URL`;
  variables = [key, gateway, "MODEL", "MAX_TURNS"].filter((name) => process.env[name]);
}

// The browser is outside the sandbox, and would show the agent your files and your network.
const sites = [new URL(page).host, ...(process.env.SITES ?? "").split(/[\s,]+/).filter(Boolean)];

// The profile lasts for one run, so it has no logins, and need not ask for a keyring.
const profile = mkdtempSync(`${tmpdir()}/guard-start-`);
process.on("exit", () => rmSync(profile, { recursive: true, force: true, maxRetries: 5 }));
const browser = `guard browser --profile ${JSON.stringify(profile)} -- --start-maximized --password-store=basic ${JSON.stringify(page)}`;

const command = [
  "desktop", "--open", browser, ...sites.flatMap((site) => ["--only-site", site]),
  ...variables.flatMap((variable) => ["--env", variable]), "--", "node", `${vendor}.mjs`, task,
];
console.log("+ guard", ...command.map((word) => (/^[\w./:=-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)));

const guard = spawn("guard", command, { stdio: "inherit", cwd: fileURLToPath(new URL(".", import.meta.url)) });
guard.on("error", (error) => refuse(`Cannot start guard (${error.message}). Is its folder, such as ~/.local/bin, on your PATH?`));
guard.on("exit", (status) => process.exit(status ?? 1));
process.on("SIGINT", () => {}); // the terminal sends it to guard too, which closes the desktop
for (const signal of ["SIGTERM", "SIGHUP"]) process.on(signal, () => guard.kill());
