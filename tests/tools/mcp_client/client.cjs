// Starts the server given as arguments under the official client. Prints its process id and its tools, and then the
// outcome of each call that is read from stdin, as a line of JSON each. With MCP_HANDSHAKE set it is the older client.
const readline = require("node:readline");

const isOlder = Boolean(process.env.MCP_HANDSHAKE);
const { Client } = require(isOlder ? "@modelcontextprotocol/sdk/client/index.js" : "@modelcontextprotocol/client");
const { StdioClientTransport } = require(
  isOlder ? "@modelcontextprotocol/sdk/client/stdio.js" : "@modelcontextprotocol/client/stdio",
);

async function main() {
  const [command, ...args] = process.argv.slice(2);
  const transport = new StdioClientTransport({ command, args });
  const client = new Client(
    { name: "heaproot-tests", version: "1" },
    isOlder ? {} : { versionNegotiation: { mode: { pin: "2026-07-28" } } },
  );
  client.onerror = (error) => {
    console.error(error);
    process.exitCode = 1;
  };
  await client.connect(transport);
  if (isOlder) await client.ping();
  const { tools } = await client.listTools();
  console.log(JSON.stringify({ pid: transport.pid, server: client.getServerVersion(), tools }));

  for await (const line of readline.createInterface({ input: process.stdin })) {
    const progress = [];
    const { cancelAfter, ...call } = JSON.parse(line);
    const options = { timeout: 300_000, onprogress: (note) => progress.push(note) };
    if (cancelAfter) options.signal = AbortSignal.timeout(cancelAfter);
    const reply = isOlder ? client.callTool(call, undefined, options) : client.callTool(call, options);
    const outcome = await reply.catch(({ code }) => ({ code, cancelled: options.signal?.aborted }));
    console.log(JSON.stringify({ ...outcome, progress }));
  }
  await client.close();
}

main();
