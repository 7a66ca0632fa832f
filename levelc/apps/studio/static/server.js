// Talking to the studio's server.

export class Fault extends Error {
  constructor({ kind, message, text, lines }) {
    super(message);
    Object.assign(this, { kind, text, lines });
  }
}

// With a body it is a POST. An aborted request stops its work on the server.
export async function ask(path, body, signal) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" } };
  let reply;
  try {
    reply = await fetch(path, { signal, ...(body && { ...post, body: JSON.stringify(body) }) });
    if (reply.ok) {
      const isJson = body && reply.headers.get("Content-Type") === "application/json";
      return isJson ? await reply.json() : { blob: await reply.blob(), headers: reply.headers };
    }
    reply = await reply.json();
  } catch {
    const message = "the studio doesn't answer; is it still running?";
    reply = { error: { kind: "offline", message, text: `error: ${message}` } };
  }
  throw new Fault(reply.error);
}

// Calls back at once and at each save, or with null while the server is away.
export function followChanges(onNews) {
  let source = null;
  // A browser keeps only six connections to a server, so a hidden tab gives its own up.
  const connect = () => {
    source?.close();
    if (document.hidden) return;
    source = new EventSource("/page/changes");
    source.onmessage = (event) => onNews(JSON.parse(event.data));
    source.onerror = () => {
      onNews(null);
      if (source.readyState === EventSource.CLOSED) setTimeout(connect, 1000);
    };
  };
  document.addEventListener("visibilitychange", connect);
  connect();
}
