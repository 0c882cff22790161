// A static file server on localhost, with no special headers. Usage: node serve.ts DIRECTORY PORT

import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { extname, join, posix } from "node:path";

const MEDIA_TYPES: Record<string, string> = {
  ".css": "text/css",
  ".html": "text/html",
  ".js": "text/javascript",
  ".svg": "image/svg+xml",
};

/** Serves `directory` on `port`, or on any free port if that is 0. */
export async function serveDirectory(directory: string, port = 0): Promise<{ server: Server; url: string }> {
  const server = createServer(async (request, response) => {
    try {
      const { pathname } = new URL(request.url!, "http://localhost");
      // Normalising an absolute path removes every `..`.
      const path = posix.normalize(decodeURIComponent(pathname).replaceAll("\\", "/"));
      const file = join(directory, path.endsWith("/") ? `${path}index.html` : path);
      const contents = await readFile(file);
      response.setHeader("Content-Type", MEDIA_TYPES[extname(file)] ?? "application/octet-stream");
      response.end(contents);
    } catch {
      response.writeHead(404).end("Not found");
    }
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  return { server, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/` };
}

if (import.meta.main) {
  const [directory, port] = process.argv.slice(2);
  try {
    console.log(`Serving ${directory} at ${(await serveDirectory(directory, Number(port))).url}`);
  } catch (error) {
    console.error(`Cannot serve on port ${port}: ${(error as Error).message}. Set PORT to another.`);
    process.exitCode = 1;
  }
}
