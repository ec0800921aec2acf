// Serves ./skills on a loopback port, and prints the URL. The test puts node_modules beside this file.
import { MCPServer } from "mcp-use";

const server = new MCPServer({ name: "peer", version: "1.0.0", skills: true });
const { port } = await server.listen(0, { host: "127.0.0.1" });
console.log(`READY http://127.0.0.1:${port}/mcp`);
