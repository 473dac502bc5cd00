// Starts the server given as arguments under the official client. Prints its process id and its tools, and then the
// outcome of each call that is read from stdin, as a line of JSON each.
const readline = require("node:readline");
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");

async function main() {
  const [command, ...args] = process.argv.slice(2);
  const transport = new StdioClientTransport({ command, args });
  const client = new Client({ name: "heaproot-tests", version: "1" });
  client.onerror = (error) => {
    console.error(error);
    process.exitCode = 1;
  };
  await client.connect(transport);
  await client.ping();
  const { tools } = await client.listTools();
  console.log(JSON.stringify({ pid: transport.pid, server: client.getServerVersion(), tools }));

  for await (const line of readline.createInterface({ input: process.stdin })) {
    const progress = [];
    const options = { timeout: 300_000, onprogress: (note) => progress.push(note) };
    const outcome = await client.callTool(JSON.parse(line), undefined, options).catch(({ code }) => ({ code }));
    console.log(JSON.stringify({ ...outcome, progress }));
  }
  await client.close();
}

main();
