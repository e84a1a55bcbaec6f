// Requests to the `vfoa scene` process.

async function post(action, key, message = {}) {
  const request = { method: "POST", headers: { "X-Key": key }, body: JSON.stringify(message) };
  const response = await fetch(action, request).catch(() => {
    throw new Error("The command has ended. Run `vfoa scene` again.");
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

// The key is stored under its ticket, so this browser may reload the page or open the link again.
export async function connect() {
  const ticket = location.hash.slice(1);
  const key = localStorage.getItem(ticket) ?? (await post("claim", ticket)).key;
  localStorage.clear();
  localStorage.setItem(ticket, key);
  return (action, message) => post(action, key, message);
}
