// Asks for the state five times a second, and shows it.

import { showControls } from "./controls.js";
import {
  add,
  drawLooks,
  drawRoom,
  label,
  line,
  middle,
  rectangle,
  showPicture,
  span,
} from "./shared/drawing.js";
import { $, clock, colourOf, element, legend, percent, say } from "./shared/page.js";
import { ask, Unreachable } from "./shared/requests.js";

const PERIOD_MS = 200; // The browser shares its cores with the nodes.
const RETRY_MS = 500;
const PATIENCE_MS = 3000;
const OFFLINE = {
  title: "No connection to the nodes",
  advice:
    "They have stopped, or the console is starting again. What this page shows is out of date.",
  is_urgent: true,
};

let alarmsShown = [];

function showAlarms(alarms) {
  if (JSON.stringify(alarms) === JSON.stringify(alarmsShown)) return;
  const urgent = alarms.filter((alarm) => alarm.is_urgent);
  const isNew = urgent.some(({ title }) => !alarmsShown.some((old) => old.title === title));
  if (isNew && $("sound").checked) beep();
  alarmsShown = alarms;
  const shown = ({ title, advice }) => element("p", {}, element("b", {}, title), " ", advice);
  $("alarms").replaceChildren(...urgent.map(shown));
  $("notices").replaceChildren(...alarms.filter((alarm) => !alarm.is_urgent).map(shown));
  document.body.classList.toggle("alarmed", urgent.length > 0);
  document.title = urgent.length ? `⚠ ${urgent[0].title}` : "Console";
}

function beep() {
  const sound = new AudioContext();
  const tone = new OscillatorNode(sound, { frequency: 880 });
  tone.connect(new GainNode(sound, { gain: 0.3 })).connect(sound.destination);
  tone.onended = () => sound.close();
  tone.start();
  tone.stop(0.3);
}

function showPill(id, text, kind = "") {
  Object.assign($(id), { textContent: text, className: `pill ${kind}`, hidden: !text });
}

function showRecording({ records, recording, alarms }) {
  const seconds = Number(recording?.recorded_s);
  const what = recording?.video === "true" ? "Recording with video" : "Recording";
  if (seconds > 0) showPill("recording", `● ${what} ${clock(seconds)}`, "good");
  else if (!records) showPill("recording", "Not recording", "warning");
  else showPill("recording", "Not recording", alarms.length ? "bad" : "warning");
  $("recording").title =
    recording?.folder ?? (records ? "" : "Start with --record FOLDER to record.");
}

function showViews({ image, size, half_fov, places, people, rate_hz }) {
  const targetOf = (name) => people.find((person) => person.name === name)?.target;
  const items = places.map((place) => ({
    ...place,
    colour: colourOf(place.name),
    looksAt: places.find((other) => other.name === targetOf(place.name))?.floor,
  }));
  drawRoom($("top"), items, half_fov);

  showPicture($("picture"), size, image);
  $("no-picture").hidden = Boolean(image) || !rate_hz;
  $("picture").classList.toggle("drawn", !$("no-picture").hidden);
  const [marks, visible] = [$("marks"), items.filter((item) => item.box)];
  marks.replaceChildren();
  for (const { name, box, colour, isPerson } of visible) {
    const isLookedAt = people.some((person) => person.target === name);
    const shape = rectangle(marks, box, {
      class: "outline",
      stroke: colour,
      rx: isPerson ? box[2] - box[0] : 4,
    });
    if (!image || (isLookedAt && !isPerson)) shape.style.fill = colour + (isLookedAt ? "66" : "22");
  }
  for (const { box, tip } of visible.filter((item) => item.tip)) {
    line(marks, middle(box), tip, { class: "gaze", stroke: image ? "#f0e442" : "#1c2733" });
  }
  const names = visible.map(({ name, box, isPerson }) => ({ text: name, box, isAbove: isPerson }));
  label(add(marks, "g"), names, span($("picture"), 0, 0, ...size));
}

function showPeople(people) {
  const cards = $("people").children;
  while (cards.length > people.length) cards[0].remove();
  while (cards.length < people.length) $("people").append($("person").content.cloneNode(true));
  people.forEach(({ name, target, looks, measured }, index) => {
    const part = (selector) => cards[index].querySelector(selector);
    part("b").textContent = name;
    part(".verb").textContent = { unseen: "is", elsewhere: "looks" }[target] ?? "looks at";
    part(".target").textContent = target;
    part(".target").style.setProperty("--colour", colourOf(target));
    part(".measured").textContent =
      measured === null ? "" : `measured ${percent(measured)} of the time`;
    drawLooks(part("canvas"), looks, -60, 0);
  });
}

function markWords({ kind, label, person, target, ago_s }) {
  const words = {
    phase: label ? `phase "${label}"` : "end of phase",
    prompt: `prompt to ${target}`,
    answer: `${person} looked at ${target}`,
  }[kind];
  return ago_s === null ? words : `${words} (${clock(ago_s)} ago)`;
}

function show(state) {
  document.querySelector("main").hidden = false;
  $("legend").replaceChildren(...legend([...state.choices, "elsewhere", "unseen"]));
  showAlarms(state.alarms);
  showRecording(state);
  showPill("phase", state.phase && `Phase: ${state.phase}`);
  $("rate").textContent = `${state.rate_hz.toFixed(0)} frames a second`;
  $("log").textContent = state.marks.length
    ? `Last marks: ${state.marks.map(markWords).join(" · ")}`
    : "";
  showControls(state);
  showViews(state);
  showPeople(state.people);
}

for (let isFirst = true; ;) {
  let pause = PERIOD_MS;
  try {
    const signal = AbortSignal.timeout(PATIENCE_MS);
    show(await ask("state", { with_picture: !document.hidden }, { signal }));
    if (isFirst) say("");
    isFirst = false;
  } catch (error) {
    pause = RETRY_MS;
    if (isFirst && !(error instanceof Unreachable)) say(error.message, true);
    showAlarms([error instanceof Unreachable ? OFFLINE : { ...OFFLINE, advice: error.message }]);
    showPill("recording", "");
  }
  document.body.classList.toggle("offline", pause === RETRY_MS);
  await new Promise((resume) => setTimeout(resume, pause));
}
