// Asks the coder, saves each change at once, and shows what it did to the ranges.

import { firstPicture, forgetClips, play, prefetch } from "./player.js";
import { adviceWords, showRanges } from "./ranges.js";
import {
  $,
  clock,
  colourOf,
  digit,
  element,
  guarded,
  keyButton,
  onClick,
  pressKeys,
  say,
  setOptions,
} from "./shared/page.js";
import { ask, inTurn } from "./shared/requests.js";
import { select, selectLookOf, showTimeline } from "./timeline.js";

const BEFORE_AND_AFTER_S = 0.8;
// Nobody judges a clip this fast, so the same key again has bounced.
const BOUNCE_MS = 250;

let state; // As the server last sent it.
let queue = []; // The question on the screen, and the one whose pictures are fetched meanwhile.
let asked; // What the question's part of the page shows.
let timelineOf = null; // The session whose timeline was last shown.
let lastAnswer = { at: -Infinity };
let unsaved = 0;
const inFlight = new Set(); // Questions that are answered, and on their way to the disk.

const isAsking = () => $("timeline").hidden;
const clipOf = (start_s, end_s) => ({ session: state.session, start_s, end_s });
const clipAround = ({ time_s }) => clipOf(time_s - BEFORE_AND_AFTER_S, time_s + BEFORE_AND_AFTER_S);
const bold = (text) => element("b", {}, text);

let tasks = 0;

// One task at a time, so that changes reach the disk in order.
function busy(task) {
  document.querySelector("main").ariaBusy = ++tasks > 0;
  return inTurn(task).finally(() => (document.querySelector("main").ariaBusy = --tasks > 0));
}

async function show(next) {
  state = next;
  setOptions($("person"), state.people, state.person);
  state.choices[state.people[0]].forEach(colourOf);
  showSessions();
  $("undo").disabled = !state.last_change;
  $("undo").title = state.last_change ?? "";
  $("screen").hidden = $("transport").hidden = !state.has_pictures;
  $("face").hidden = !state.marks_people;
  Object.assign($("notice"), { textContent: state.note, hidden: !state.note });
  $("shares").hidden = $("advice").hidden = !state.shares;
  if (!state.shares) return;
  showRanges(state);
  showAdvice();
  showGiven();
  if (!isAsking()) await refreshTimeline();
}

function showSessions() {
  const isStudy = state.sessions.length > 1;
  $("name").textContent = isStudy ? "" : state.session;
  $("session").hidden = !isStudy;
  const words = ({ name, usable, widest_range }) =>
    `${name} · ${usable ? "enough answers" : `range of ${Math.round(100 * widest_range)} points`}`;
  $("session").replaceChildren(...state.sessions.map((one) => new Option(words(one), one.name)));
  $("session").value = state.session;
}

function showAdvice() {
  const { advice } = state;
  const next = state.sessions.find(({ name, usable }) => !usable && name !== state.session);
  $("advice").classList.toggle("enough", advice.usable);
  $("advice-text").textContent = adviceWords(advice);
  Object.assign($("go-on"), {
    hidden: !advice.usable,
    textContent: next ? `Go on to ${next.name}` : "Finish",
  });
  onClick($("go-on"), () => (next ? open(next.name) : finish()));
}

function showGiven() {
  const rows = state.answers.map((answer) => {
    const { time_s, end_s, target } = answer;
    const when = clock(time_s, 1) + (end_s ? `–${clock(end_s, 1)}` : "");
    const go = element("button", {}, `${when} ${answer.person}: ${target}`);
    go.onclick = () =>
      select({ person: answer.person, start_s: time_s, end_s: end_s ?? time_s + 1 });
    const remove = element("button", { ariaLabel: `Remove the answer at ${when}` }, "Remove");
    return element(
      "li",
      {},
      go,
      onClick(remove, () => change("remove", { answer })),
    );
  });
  $("given").hidden = isAsking() || !rows.length;
  $("given").querySelector("summary").textContent = `Answers (${rows.length})`;
  $("given")
    .querySelector("ul")
    .replaceChildren(...rows.reverse());
}

function choiceButtons(name, choose) {
  const button = (key, target) => keyButton(key, target, () => choose(target), colourOf(target));
  return [
    ...state.choices[name].map((target, index) => button(digit(index), target)),
    button("0", "elsewhere"),
  ];
}

// Keeps the keyboard's place when buttons are made anew.
function replaceButtons(parent, buttons) {
  const focused = [...parent.children].indexOf(document.activeElement);
  parent.replaceChildren(...buttons);
  buttons[focused]?.focus();
}

function showQuestion(isLast = false) {
  if (!isAsking()) return;
  const [question, next] = queue;
  if (question !== asked || !question) {
    asked = question;
    play(
      question && state.has_pictures ? clipAround(question) : null,
      question?.person,
      question?.time_s,
    );
  }
  if (next && state.has_pictures) prefetch(clipAround(next));
  $("question").dataset.time = question?.time_s ?? "";
  if (!question) {
    $("question").textContent = isLast
      ? "There is nothing more to ask."
      : "Choosing the next question…";
    for (const button of $("choices").children) button.disabled = true;
    return;
  }
  const when = state.has_pictures ? "When the picture stops" : `At ${clock(question.time_s, 1)}`;
  $("question").replaceChildren(`${when}, what is `, bold(question.person), " looking at?");
  const content = JSON.stringify([question.person, state.choices[question.person]]);
  if ($("choices").dataset.content !== content) {
    $("choices").dataset.content = content;
    replaceButtons($("choices"), [
      ...choiceButtons(question.person, answer),
      keyButton("s", "can't tell", () => answer("unsure")),
    ]);
  }
  for (const button of $("choices").children) button.disabled = false;
}

async function fillQueue() {
  if (queue.length < 2 && isAsking()) {
    const request = {
      session: state.session,
      person: state.person,
      count: 2 - queue.length,
      pending: [...queue, ...inFlight],
    };
    queue.push(...(await ask("questions", request)).questions);
  }
  showQuestion(true);
}

// The next question shows at once, and the server catches up.
function answer(target) {
  if (target === lastAnswer.target && performance.now() - lastAnswer.at < BOUNCE_MS) return null;
  lastAnswer = { target, at: performance.now() };
  const question = queue.shift();
  inFlight.add(question);
  showQuestion();
  return change("answer", { answers: [{ ...question, target }] }, question);
}

function change(action, message, question) {
  const { session, person } = state;
  $("undo").disabled = false;
  unsaved++;
  return busy(async () => {
    let reply;
    try {
      reply = await ask(action, { session, person, ...message });
    } catch (error) {
      if (question) queue.unshift(question);
      showQuestion();
      throw new Error(`Not saved. ${error.message}`);
    } finally {
      unsaved--;
      inFlight.delete(question);
    }
    say(`Saved: ${reply.last_change}.`);
    if (!question) [queue, asked] = [[], null];
    if (action === "swap") forgetClips();
    await show(reply);
    await fillQueue();
  });
}

const undo = () =>
  busy(async () => {
    if (!state.last_change) return;
    const { undone, question, ...next } = await ask("undo", { person: state.person });
    const kept =
      next.session === state.session && next.person === state.person ? queue.slice(0, 1) : [];
    [queue, lastAnswer] = [question ? [question, ...kept] : [], { at: -Infinity }];
    if (!question) forgetClips();
    say(`Undone: ${undone}.`);
    await show(next);
    await fillQueue();
  });

async function refreshTimeline() {
  const timeline = await ask("timeline", { session: state.session });
  showTimeline(
    { ...timeline, answers: state.answers },
    state.person,
    timelineOf !== state.session,
    showStretch,
  );
  timelineOf = state.session;
}

function showStretch({ person: name, start_s, end_s }, targets) {
  if (isAsking()) return;
  play(state.has_pictures ? clipOf(start_s, end_s) : null, name);
  const estimate = targets.length > 3 ? "several looks" : targets.join(", ");
  $("question").replaceChildren(
    bold(name),
    ` from ${clock(start_s, 1)} to ${clock(end_s, 1)}: ${estimate}`,
  );
  $("really").textContent = `In this stretch, ${name} really looks at`;
  const give = (target, people = [name]) =>
    change("answer", {
      answers: people.map((one) => ({ time_s: start_s, end_s, person: one, target })),
    });
  replaceButtons($("corrections"), choiceButtons(name, give));
  const others = state.people.filter((other) => other !== name);
  replaceButtons($("repairs"), [
    keyButton("x", `Leave it out for ${name}`, () => give("excluded")),
    ...(others.length
      ? [keyButton("a", "Leave it out for all", () => give("excluded", [name, ...others]))]
      : []),
    ...others.map((other, index) =>
      keyButton(index ? "" : "w", `Swap with ${other}`, () =>
        change("swap", { correction: { swap: [name, other], start_s, end_s } }),
      ),
    ),
  ]);
}

const switchTo = (asks) =>
  busy(async () => {
    $("timeline").hidden = $("correcting").hidden = asks;
    $("asking").hidden = !asks;
    [$("to-questions").ariaPressed, $("to-timeline").ariaPressed] = [asks, !asks];
    asked = null;
    play(null);
    await show(state);
    await fillQueue();
  });

// The first question is put while the rest of the session loads.
const open = (session) =>
  busy(async () => {
    say("Loading…");
    play(null);
    const { question, ...outline } = await ask("glimpse", { session });
    queue = question ? [question] : [];
    for (const part of document.querySelectorAll("main, nav, #ending")) part.hidden = false;
    await show(outline);
    showQuestion();
    await firstPicture();
    await turnTo(outline.person);
    say("");
  });

async function turnTo(person) {
  const next = await ask("open", { session: state.session, person });
  queue = queue.filter((question) => question.person === next.person);
  await show(next);
  await fillQueue();
}

const finish = () =>
  busy(async () => {
    say("Bringing the tables and the report up to date…");
    const { reports } = await ask("finish");
    play(null);
    onpagehide = null;
    for (const part of document.querySelectorAll("main, nav, #ending, #session"))
      part.hidden = true;
    const words = reports.length
      ? "The tables and the report now include your answers:"
      : "The tables and the report were up to date already.";
    const paths = reports.map((path) => element("p", {}, bold(path)));
    $("done").append(
      element("h2", {}, "Finished"),
      element("p", {}, words),
      ...paths,
      element("p", {}, "You can close this tab."),
    );
    $("done").hidden = false;
    say("");
  });

onClick($("to-questions"), () => switchTo(true));
onClick($("to-timeline"), () => switchTo(false));
onClick($("undo"), undo);
onClick($("finish"), finish);
$("session").onchange = guarded(() => {
  $("session").blur();
  return open($("session").value);
});
$("person").onchange = guarded(async () => {
  $("person").blur();
  const person = $("person").value;
  await busy(() => turnTo(person));
  if (!isAsking()) selectLookOf(state.person);
});
onbeforeunload = (event) => (unsaved ? event.preventDefault() : undefined);
onpagehide = () => void ask("leave", {}, { keepalive: true }).catch(() => {});
pressKeys();
await guarded(open)(null);
