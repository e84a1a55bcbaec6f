// The operator's keys: answers, prompts, phases and swaps.

import {
  $,
  colourOf,
  digit,
  guarded,
  keyButton,
  pressKeys,
  say,
  setOptions,
} from "./shared/page.js";
import { ask } from "./shared/requests.js";

const PROMPT_KEYS = "qwertyuio";
const PHASE_KEYS = "asdfghjkl";
// A key that bounces must not swap two people back, or mark a prompt twice.
const BOUNCE_MS = 500;
const CONFIRMED_MS = 4000;

let shown, chosen;
let last = { at: -Infinity };

async function send(action, message, done) {
  const sent =
    action === "start_phase" ? action + Boolean(message.name) : JSON.stringify([action, message]);
  if (sent === last.sent && performance.now() - last.at < BOUNCE_MS) return;
  last = { sent, at: performance.now() };
  say("");
  await ask(action, message);
  say(done);
  setTimeout(() => $("status").textContent === done && say(""), CONFIRMED_MS);
}

const startPhase = (name) =>
  send("start_phase", { name }, name ? `Started ${name}.` : "Ended the phase.");

// Someone without a role can only be given one.
function pairsOf(roles, names) {
  return roles.flatMap((first, index) => names.slice(index + 1).map((second) => [first, second]));
}

export function showControls({ people, roles, subject, choices, phases, phase }) {
  const names = people.map(({ name }) => name);
  setOptions($("who"), names, names.includes(chosen) ? chosen : subject);
  const person = $("who").value;
  // Buttons are made anew only when they change, so that none vanishes under a finger.
  const content = JSON.stringify([person, names, choices, phases, phase]);
  if (content === shown) return;
  shown = content;
  const focused = document.activeElement.getAttribute("aria-keyshortcuts");

  const targets = person ? choices.filter((name) => name !== person) : [];
  const answer = (key, target) =>
    keyButton(
      key,
      target,
      () => send("answer", { person, target }, `Noted: ${person} looks at ${target}.`),
      colourOf(target),
    );
  const prompt = (target, index) =>
    keyButton(PROMPT_KEYS[index], target, () =>
      send("prompt", { person, target }, `Marked: a prompt to look at ${target}.`),
    );
  const answers = targets.map((target, index) => answer(digit(index), target));
  $("answers").replaceChildren(...answers, ...(person ? [answer("0", "elsewhere")] : []));
  $("prompts").replaceChildren(...targets.map(prompt));

  const next = `phase ${Number(phase.match(/^phase (\d+)$/)?.[1] ?? 0) + 1}`;
  const starts = (phases.length ? phases : [next]).map((name, index) => {
    const button = keyButton(PHASE_KEYS[index], name, () => startPhase(name));
    button.ariaPressed = name === phase;
    return button;
  });
  const end = keyButton("z", "End phase", () => startPhase(""));
  end.disabled = !phase;
  $("phases").replaceChildren(...starts, end);

  const swaps = pairsOf(roles, names).map(([first, second], index) =>
    keyButton(index ? "" : "x", `Swap ${first} and ${second}`, () =>
      send("swap", { first, second }, `Swapped ${first} and ${second}.`),
    ),
  );
  $("swaps").replaceChildren(...swaps);
  $("swap-title").hidden = !swaps.length;
  if (focused) document.querySelector(`[aria-keyshortcuts="${focused}"]`)?.focus();
}

$("who").onchange = () => {
  chosen = $("who").value;
  $("who").blur();
};
$("own-phase").onsubmit = guarded(async (event) => {
  event.preventDefault();
  const name = $("phase-name").value.trim();
  if (name) await startPhase(name);
  $("phase-name").value = "";
  $("phase-name").blur();
});
pressKeys();
