// Requests to the process that serves the page.

export class Unreachable extends Error {}

async function post(action, key, message = {}, options = {}) {
  const request = { method: "POST", headers: { "X-Key": key }, body: JSON.stringify(message) };
  return fetch(action, { ...request, ...options }).catch((error) => {
    if (error.name === "AbortError") throw error;
    throw new Unreachable("The command has ended. Start it again in the terminal.");
  });
}

function checked(reply) {
  if (reply.error) throw new Error(reply.error);
  return reply;
}

async function* replies(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    const lines = (rest + part.value).split("\n");
    rest = lines.pop();
    for (const line of lines) yield checked(JSON.parse(line));
  }
}

// The key is stored under its ticket, so this browser may reload the page or open the link again.
async function claim() {
  const ticket = location.hash.slice(1);
  const key =
    localStorage.getItem(ticket) ?? checked(await (await post("claim", ticket)).json()).key;
  localStorage.clear();
  localStorage.setItem(ticket, key);
  return key;
}

let claimed;
const key = () =>
  (claimed ??= claim().catch((error) => {
    if (error instanceof Unreachable) claimed = null;
    throw error;
  }));

export async function ask(action, message, options) {
  return checked(await (await post(action, await key(), message, options)).json());
}

// The replies of an action that sends several, until `signal` aborts it.
export async function* stream(action, message, signal) {
  yield* replies(await post(action, await key(), message, { signal }));
}

let last = Promise.resolve();

// Runs the task when all earlier ones have ended, so that changes reach the disk in order.
export function inTurn(task) {
  const result = last.then(task);
  last = result.catch(() => {});
  return result;
}
