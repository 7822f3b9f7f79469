// node mock.mjs [PORT] serves the mock by itself, for a loop of your own.
import { startMock } from "./mock/server.mjs";

console.log(`Give a loop any API_KEY, and as BASE_URL the address of the mock's page: ${await startMock(Number(process.argv[2] ?? 0))}`);
